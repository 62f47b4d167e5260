/* Help for someone who is typing: completeness, completion and a table's shape. */
#include "base/text.h"
#include "catalog/delta/schema.h"
#include "exec/api/handle.h"
#include "exec/core/names.h"
#include "exec/schema/dependents.h"
#include "grammar/grammar.h"
#include "grammar/keywords.h"
#include "grammar/readings.h"

#define BEFORE_TABLE                                                                               \
    "TABLE FROM INTO UPDATE JOIN VIEW DESCRIBE DESC DETAIL HISTORY EXTENDED RESTORE LIKE IN "      \
    "EXISTS TBLPROPERTIES"

static deltaddl_status is_complete(deltaddl *db, context *cx, void *arguments)
{
    api_begin(db);
    source *s = source_open(cx, "", *(const bytes *)arguments, NULL);
    if (!s)
        return DELTADDL_ERROR;
    splitter pieces = splitter_start(cx->arena, s);
    for (piece next; (next = splitter_next(&pieces, cx->arena)).kind != PIECE_END;)
        if (next.kind == PIECE_STATEMENT && !next.terminated)
            return DELTADDL_OK;
    return DELTADDL_DONE;
}

/* Text that cannot be read counts as complete, so that running it says what is wrong. */
bool deltaddl_is_complete(deltaddl *db, const char *sql, size_t length)
{
    return api_call(db, is_complete, &(bytes){sql, length}) != DELTADDL_OK;
}

static const object *table_named(deltaddl *db, context *cx, const char *name)
{
    list paths;
    TRY((paths_parse(cx->arena, name, &paths) && paths.count == 1) ||
        fail(cx, "PARSE_SYNTAX_ERROR", "expected the name of a table"));
    db->plan = (plan){cx, cx->arena, db->session};
    return open_table(&db->plan, MAKE(cx->arena, ast_name, .parts = *(const list *)paths.items[0]));
}

typedef struct {
    const char *table, **text;
} shape_request;

static deltaddl_status tree_of(deltaddl *db, context *cx, void *arguments)
{
    const shape_request *request = arguments;
    api_begin(db);
    const object *table = table_named(db, cx, request->table);
    *request->text = table ? schema_tree(cx->arena, table->snapshot->metadata.schema) : NULL;
    return status_of(table);
}

deltaddl_status deltaddl_schema_tree(deltaddl *db, const char *table, const char **text)
{
    return api_call(db, tree_of, &(shape_request){table, text});
}

typedef struct {
    plan *plan;
    buffer lines;
} path_listing;

static bool list_if_droppable(const field_trail *at, void *state)
{
    path_listing *listing = state;
    plan *p = listing->plan;
    list path = trail_path(p->arena, at);
    if (at->parent->fields.count > 1 && check_not_partitioning(p, p->subject, path, (span){0}) &&
        check_not_clustering(p, p->subject, path, (span){0}) &&
        check_dependents(p, p->subject, path, CHANGE_DROP, (span){0}))
        buffer_format(&listing->lines, "%s\n", path_text(p->arena, path));
    return true;
}

static deltaddl_status paths_of(deltaddl *db, context *cx, void *arguments)
{
    const shape_request *request = arguments;
    api_begin(db);
    const object *table = table_named(db, cx, request->table);
    if (!table)
        return DELTADDL_ERROR;
    db->plan.subject = table;
    path_listing listing = {&db->plan, {cx->arena}};
    schema_walk(table->snapshot->metadata.schema, list_if_droppable, &listing);
    *request->text = buffer_text(&listing.lines);
    return DELTADDL_OK;
}

deltaddl_status deltaddl_droppable_paths(deltaddl *db, const char *table, const char **text)
{
    return api_call(db, paths_of, &(shape_request){table, text});
}

/* Completion */

static bool is_name(const token *t)
{
    return t->kind == TOKEN_WORD || t->kind == TOKEN_QUOTED_NAME;
}

static bool is_any_word(arena *a, const piece *p, const token *t, const char *words)
{
    return t->kind == TOKEN_WORD && name_among(span_text(a, p->text, t->span), words);
}

/* The first token of the dotted name that reaches to the end of the text; or the end. */
static const token *word_being_typed(const piece *p, size_t length)
{
    const token *t = p->tokens + p->token_count;
    while (t > p->tokens && t[-1].span.end == length &&
           (is_name(t - 1) || t[-1].kind == TOKEN_DOT || t[-1].kind == TOKEN_UNCLOSED_QUOTE))
        length = (--t)->span.start;
    return t;
}

static void add_objects(deltaddl *db, context *cx, list holder, const char *qualifier, list *names)
{
    list entries;
    if (!catalog_list(cx, db->session->catalog, holder, &entries))
        return;
    FOR_EACH (const catalog_entry, entry, entries)
        list_push(cx->arena, names,
                  CONCAT(cx->arena, qualifier, name_text(cx->arena, list_last(entry->name)),
                         holder.count < 2 ? "." : ""));
}

static list object_names(deltaddl *db, context *cx, const char *typed)
{
    arena *a = cx->arena;
    list current = db->session->namespace, names = {0}, paths;
    const char *dot = strrchr(typed, '.');
    if (!dot) {
        add_objects(db, cx, current, "", &names);
        if (*typed)
            add_objects(db, cx, list_head(current, 1), "", &names);
    } else if (paths_parse(a, text_slice(a, typed, (size_t)(dot - typed)), &paths) &&
               paths.count == 1) {
        list holder = *(const list *)paths.items[0];
        if (holder.count < 3)
            add_objects(db, cx,
                        holder.count == 1 ? list_plus(a, list_head(current, 1), holder.items[0])
                                          : holder,
                        text_slice(a, typed, (size_t)(dot + 1 - typed)), &names);
    }
    return names;
}

/* The paths of the first table that the statement names before `end`. */
static list path_names(deltaddl *db, context *cx, const piece *p, const token *end)
{
    const object *table = NULL;
    for (const token *t = p->tokens; t + 1 < end && !table; t++) {
        const token *last = t + 1;
        while (last[1].kind == TOKEN_DOT && is_name(last + 2))
            last += 2;
        if (is_any_word(cx->arena, p, t, BEFORE_TABLE) && is_name(t + 1))
            table = table_named(db, cx,
                                span_text(cx->arena, p->text, span_over(t[1].span, last->span)));
    }
    return table ? schema_paths(cx->arena, table->snapshot->metadata.schema) : (list){0};
}

static list starting_with(arena *a, list names, const char *typed)
{
    list matches = {0};
    FOR_EACH (const char, name, names)
        if (name_after(name, typed))
            list_push(a, &matches, name);
    return matches;
}

/* Where the grammar stands before `word`; NULL if it does not get that far. */
static const dead_end *place_before(context *cx, const piece *p, const token *word)
{
    const char *text = text_slice(cx->arena, p->text, word->span.start);
    piece before = piece_of_text(cx->arena, text + p->tokens->span.start);
    lexeme *lexemes = lexemes_of_statement(cx, &before);
    dead_end *place = NEW(cx->arena, dead_end);
    TRY(lexemes && (reading_settle(cx->arena, lexemes, place) || !place->lexeme->terminal));
    return place;
}

/* Those that fit at `place`, or all of them without one. They follow the case of `typed`. */
static list keywords_at(arena *a, const dead_end *place, const char *typed)
{
    list words = {0};
    for (const keyword *k = keywords; k < keywords + keyword_count; k++)
        if (name_after(k->word, typed) && (!place || reading_could_take(a, place, k->terminal)))
            list_push(a, &words, *typed >= 'a' ? text_lower(a, k->word) : k->word);
    return words;
}

static list candidates_for(deltaddl *db, context *cx, const piece *p, const token *word,
                           const char *typed)
{
    arena *a = cx->arena;
    if (name_after(typed, "delta.") && word > p->tokens &&
        !is_any_word(a, p, word - 1, BEFORE_TABLE))
        return starting_with(a, property_known_keys(a), typed);
    const dead_end *place = place_before(cx, p, word);
    list fitting = place ? keywords_at(a, place, typed) : (list){0};
    if (fitting.count && !reading_could_take(a, place, TK_QUOTED))
        return fitting;
    list paths = path_names(db, cx, p, word);
    bool wants_table =
        word > p->tokens && is_any_word(a, p, word - 1, paths.count ? "FROM JOIN" : BEFORE_TABLE);
    list names = starting_with(a, wants_table ? object_names(db, cx, typed) : paths, typed);
    bool wants_name =
        wants_table || !*typed ||
        (word > p->tokens && (word[-1].kind != TOKEN_WORD ||
                              is_any_word(a, p, word - 1, "COLUMN COLUMNS EXISTS AFTER")));
    if (names.count && wants_name)
        return names;
    /* Some words have a terminal only in their context, so the grammar cannot rule them out. */
    if (*typed)
        list_extend(a, &names,
                    fitting.count || names.count ? fitting : keywords_at(a, NULL, typed));
    return names;
}

typedef struct {
    bytes sql;
    const deltaddl_completions **out;
} completion_request;

static deltaddl_status complete(deltaddl *db, context *cx, void *arguments)
{
    const completion_request *request = arguments;
    api_begin(db);
    const char *text = text_slice(cx->arena, request->sql.data, utf8_valid_length(request->sql));
    size_t length = strlen(text);
    piece p = piece_of_text(cx->arena, text);
    if (!p.tokens)
        return status_of(fail(cx, "LIMIT_EXCEEDED", "the statement is too long"));
    for (size_t i = p.token_count; i > 0; i--) {
        if (p.tokens[i - 1].kind == TOKEN_SEMICOLON) {
            p.tokens += i;
            p.token_count -= i;
            break;
        }
    }
    const token *word = word_being_typed(&p, length);
    size_t start =
        word->kind == TOKEN_END ? length : word->span.start + (text[word->span.start] == '\'');
    list candidates = candidates_for(db, cx, &p, word, text + start);
    *request->out = MAKE(cx->arena, deltaddl_completions, start, candidates.count,
                         (const char *const *)candidates.items);
    return DELTADDL_OK;
}

deltaddl_status deltaddl_complete(deltaddl *db, const char *sql, size_t length,
                                  const deltaddl_completions **out)
{
    return api_call(db, complete, &(completion_request){{sql, length}, out});
}
