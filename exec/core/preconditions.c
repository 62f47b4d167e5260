#include "exec/core/preconditions.h"

#include "base/text.h"
#include "catalog/delta/mapping.h"
#include "catalog/delta/rivals.h"
#include "exec/core/types.h"

static bool check_not_reserved(plan *p, const ast_clause *given)
{
    static const char *const reserved[][2] = {
        {"provider", "Write USING in CREATE TABLE."},
        {"location", "Write LOCATION in CREATE TABLE, or ALTER TABLE ... SET LOCATION."},
        {"owner", "Write ALTER TABLE ... OWNER TO."},
        {"external", "A table is external if it is created with a LOCATION."},
        {"is_managed_location", "A table is external if it is created with a LOCATION."},
    };
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (text_equal(given->key, reserved[i][0]))
            return fail_at(p->cx, given->node.span, "UNSUPPORTED_FEATURE.SET_TABLE_PROPERTY",
                           "Spark keeps the property '%s' for itself", given->key) ||
                   hint(p->cx, "%s", reserved[i][1]);
    return true;
}

bool check_wording(plan *p, const ast_statement *s)
{
    FOR_EACH (const ast_column, written, s->columns)
        TRY(!written->type || type_from_ast(p, written->type));
    FOR_EACH (const ast_clause, given, s->properties)
        TRY(check_not_reserved(p, given));
    FOR_EACH (const ast_clause, given, s->options)
        TRY(check_not_reserved(p, given));
    return true;
}

bool check_replace_or_keep(plan *p, const ast_statement *s)
{
    return !(s->replace && s->if_not_exists) ||
           fail(p->cx, "CREATE_OR_REPLACE_WITH_IF_NOT_EXISTS_IS_NOT_ALLOWED",
                "OR REPLACE and IF NOT EXISTS exclude each other");
}

bool check_location_bound(plan *p, const char *location)
{
    const char *unbound =
        location ? placeholder_within(p->arena, (bytes){location, strlen(location)}) : NULL;
    return !unbound ||
           fail(p->cx, "UNBOUND_SQL_PARAMETER", "the placeholder %s in the location has no value",
                unbound) ||
           hint(p->cx, "Give it one with --var %s=VALUE.", unbound);
}

/* Spark takes a prefix such as hivevar: on either side. */
static bool is_set(arena *a, const map *settings, const char *name)
{
    const char *colon = strchr(name, ':'), *bare = colon ? colon + 1 : name;
    return map_get(settings, name) || map_get(settings, bare) ||
           map_get(settings, CONCAT(a, "hivevar:", bare));
}

static bool check_quote_bound(context *cx, const char *quote, span where, const map *settings)
{
    for (const char *at = quote, *start; (at = strstr(at, "${")); at++) {
        size_t length;
        if (!placeholder_scan(at, &start, &length) || start != at + strlen("${"))
            continue;
        const char *name = text_slice(cx->arena, start, length);
        if (!settings || is_set(cx->arena, settings, name))
            return fail_at(cx, where, "UNBOUND_SQL_PARAMETER", "the placeholder %s has no value%s",
                           name, settings ? ": unlike on Spark, SET gives it none" : "") ||
                   hint(cx,
                        "Give it one with --var %s=VALUE. For the text itself, write '$' '{%s}'.",
                        name, name);
    }
    return true;
}

bool check_quotes_bound(context *cx, const piece *text, const map *settings)
{
    if (settings && !settings->count)
        return true;
    for (const token *t = text->tokens; t->kind != TOKEN_END; t++)
        if (t->kind == TOKEN_STRING || t->kind == TOKEN_QUOTED_NAME)
            TRY(check_quote_bound(cx, span_text(cx->arena, text->text, t->span), t->span,
                                  settings));
    return true;
}

bool check_no_rival(plan *p, const snapshot *s)
{
    bool is_trusted = p->session->has_no_other_writers || p->session->mode == MODE_CHECK;
    /* Even then the next writer needs the note, unless it would cost a quick ALTER its speed. */
    TRY((is_trusted && s->checksum) || p->session->mode == MODE_CHECK || rival_find(p->cx, s));
    return is_trusted || !s->rival.exists || !rival_is_recent(s, s->rival.version) ||
           fail(p->cx, "UNSAFE_CONCURRENT_WRITER",
                "Spark or Databricks wrote version %lld of this table. On S3 their writers do not "
                "create commits conditionally, so one that is running could overwrite this commit",
                (long long)s->rival.version) ||
           hint(p->cx, "Stop the other writers, and then pass --no-other-writers.");
}

bool require_writable(plan *p, const object *table)
{
    const snapshot *s = table->snapshot;
    /* What was planned here is sound. */
    if (s->previous)
        return true;
    TRY(snapshot_check_writable(p->cx, s) && check_no_rival(p, s));
    if (mapping_counter_is_wrong(&s->metadata))
        plan_note(p, (span){0}, "DELTA_COLUMN_MAPPING_MAX_COLUMN_ID_NOT_SET",
                  MAPPING_MAX_ID
                  " is missing or too low. A change of metadata sets it to the highest id in the "
                  "schema, which a dropped column may have exceeded");
    if (protocol_lists_disagree(&s->protocol))
        plan_note(p, (span){0}, "DELTA_FEATURE_LISTS_DISAGREE",
                  "the protocol's readerFeatures lacks a feature that readers need, so some "
                  "clients may refuse or misread the table");
    return true;
}
