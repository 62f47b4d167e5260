#include "exec/execute.h"

#include <time.h>

#include "base/calendar.h"
#include "base/text.h"
#include "catalog/delta/mapping.h"
#include "catalog/delta/rivals.h"
#include "exec/core/advice.h"
#include "exec/statements.h"

enum { MOST_ATTEMPTS = 200, LONGEST_PAUSE_MICROS = 50000 };

static bool refuse_partitions(plan *p, object *table, const ast_statement *s)
{
    (void)table, (void)s;
    return fail(p->cx, "INVALID_PARTITION_OPERATION.PARTITION_MANAGEMENT_IS_UNSUPPORTED",
                "Delta manages partitions by itself") ||
           hint(p->cx,
                "A partition comes with its first row. Remove one with DELETE FROM ... WHERE.");
}

static bool refuse_index(plan *p, object *table, const ast_statement *s)
{
    (void)table, (void)s;
    return fail(p->cx, "UNSUPPORTED_FEATURE.TABLE_OPERATION", "Delta tables have no indexes") ||
           hint(p->cx, "CLUSTER BY makes lookups by a column quick.");
}

static bool plan_foreign(plan *p, object *table, const ast_statement *s)
{
    (void)table;
    return plan_obstacle(p, (span){0}, s->word);
}

typedef enum { NOTHING, TABLE_OR_VIEW, TABLE, WRITABLE_TABLE } opening;

static const struct {
    planner *plan;
    opening opens;
} planners[AST_KINDS] = {
    [AST_CREATE_TABLE] = {plan_create_table},
    [AST_DROP_TABLE] = {plan_drop_relation},
    [AST_RENAME_TABLE] = {plan_rename_relation},
    [AST_SET_LOCATION] = {plan_set_location},
    [AST_SET_PROPERTIES] = {plan_set_properties, TABLE},
    [AST_UNSET_PROPERTIES] = {plan_unset_properties, TABLE},
    [AST_ADD_COLUMNS] = {plan_add_columns, WRITABLE_TABLE},
    [AST_DROP_COLUMNS] = {plan_drop_columns, WRITABLE_TABLE},
    [AST_RENAME_COLUMN] = {plan_rename_column, WRITABLE_TABLE},
    [AST_ALTER_COLUMNS] = {plan_alter_columns, WRITABLE_TABLE},
    [AST_REPLACE_COLUMNS] = {plan_replace_columns, WRITABLE_TABLE},
    [AST_ADD_CONSTRAINT] = {plan_add_constraint, WRITABLE_TABLE},
    [AST_DROP_CONSTRAINT] = {plan_drop_constraint, WRITABLE_TABLE},
    [AST_DROP_KEY] = {plan_drop_key, TABLE},
    [AST_CLUSTER_BY] = {plan_cluster_by, WRITABLE_TABLE},
    [AST_DROP_FEATURE] = {plan_drop_feature, WRITABLE_TABLE},
    [AST_ALTER_PARTITION] = {refuse_partitions, TABLE},
    [AST_RESTORE] = {plan_restore, WRITABLE_TABLE},
    [AST_COMMENT] = {plan_comment},
    [AST_SET_OWNER] = {plan_set_owner},
    [AST_SET_TAGS] = {plan_tags},
    [AST_UNSET_TAGS] = {plan_tags},
    [AST_CREATE_VIEW] = {plan_create_view},
    [AST_ALTER_VIEW] = {plan_alter_view},
    [AST_DROP_VIEW] = {plan_drop_relation},
    [AST_CREATE_INDEX] = {refuse_index},
    [AST_CREATE_NAMESPACE] = {plan_create_namespace},
    [AST_DROP_NAMESPACE] = {plan_drop_namespace},
    [AST_USE] = {plan_use},
    [AST_SET] = {plan_set},
    [AST_RESET] = {plan_set},
    [AST_SHOW_OBJECTS] = {plan_show_objects},
    [AST_SHOW_CURRENT] = {plan_show_current},
    [AST_SHOW_COLUMNS] = {plan_show_columns},
    [AST_SHOW_PROPERTIES] = {plan_show_properties, TABLE_OR_VIEW},
    [AST_SHOW_CREATE] = {plan_show_create, TABLE_OR_VIEW},
    [AST_DESCRIBE] = {plan_describe, TABLE_OR_VIEW},
    [AST_DESCRIBE_DETAIL] = {plan_describe_detail, TABLE},
    [AST_DESCRIBE_HISTORY] = {plan_describe_history, TABLE},
    [AST_DESCRIBE_NAMESPACE] = {plan_describe_namespace},
    [AST_QUERY_STATEMENT] = {plan_query},
    [AST_EXPLAIN] = {plan_query},
    [AST_INSERT] = {plan_insert, WRITABLE_TABLE},
    [AST_UPDATE] = {plan_update, WRITABLE_TABLE},
    [AST_DELETE] = {plan_delete, WRITABLE_TABLE},
    [AST_MERGE] = {plan_merge, WRITABLE_TABLE},
    [AST_TRUNCATE] = {plan_delete, WRITABLE_TABLE},
    [AST_OPTIMIZE] = {plan_optimize, WRITABLE_TABLE},
    [AST_REORG] = {plan_reorg, WRITABLE_TABLE},
    [AST_VACUUM] = {plan_vacuum, WRITABLE_TABLE},
    [AST_FOREIGN] = {plan_foreign},
};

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

const char *quoted_placeholder(arena *a, const piece *text)
{
    const char *name = NULL;
    for (const token *t = text->tokens; t && t->kind != TOKEN_END && !name; t++)
        if (t->kind == TOKEN_STRING || t->kind == TOKEN_QUOTED_NAME)
            name = placeholder_within(
                a, (bytes){text->text + t->span.start, t->span.end - t->span.start});
    return name;
}

static bool explain_failure(plan *p, const piece *text, const ast_statement *statement)
{
    const char *unbound = quoted_placeholder(p->arena, text);
    if (unbound && !p->cx->error->hint)
        report_hint(p->cx, "If %s is a placeholder, give it a value with --var %s=VALUE.", unbound,
                    unbound);
    advise(p);
    return blame(p->cx, statement->table ? statement->table->node.span : text->tokens->span);
}

bool plan_statement(context *cx, session *s, const piece *text, const ast_statement *statement,
                    plan *p)
{
    *p = (plan){cx, cx->arena, s, text->text, .now_micros = clock_millis() * 1000};
    opening opens = planners[statement->node.kind].opens;
    object *table = NULL;
    if (opens != NOTHING && check_wording(p, statement))
        p->subject = table = opens == TABLE_OR_VIEW
                                 ? open_relation(p, statement->table, s->namespace)
                                 : open_table(p, statement->table);
    return ((table || opens == NOTHING) &&
            (opens != WRITABLE_TABLE || require_writable(p, table)) &&
            planners[statement->node.kind].plan(p, table, statement)) ||
           explain_failure(p, text, statement);
}

bool plan_runnable(context *cx, session *s, const piece *text, const ast_statement *statement,
                   plan *p)
{
    TRY(plan_statement(cx, s, text, statement, p));
    return check_no_obstacle(p) || explain_failure(p, text, statement);
}

bool wait_to_try_again(context *cx, uint64_t losses)
{
    TRY(failed_with(cx, STORE_TAKEN));
    if (losses == MOST_ATTEMPTS)
        return fail_at(cx, cx->error->span, "DELTA_MAX_COMMIT_RETRIES_EXCEEDED",
                       "other writers got in first %d times in a row", MOST_ATTEMPTS);
    uint64_t pause =
        random_next(cx->arena, cx->random) % MIN(500 * losses, (uint64_t)LONGEST_PAUSE_MICROS);
    nanosleep(&(struct timespec){.tv_nsec = (long)pause * 1000}, NULL);
    return true;
}

bool execute_statement(context *cx, session *s, const piece *text, const ast_statement *statement,
                       plan *p)
{
    for (uint64_t losses = 1;; losses++) {
        context *scratch = MAKE(cx->arena, context, arena_child(cx->arena), cx->error, cx->random);
        if (plan_runnable(scratch, s, text, statement, p) &&
            (plan_apply(p) || explain_failure(p, text, statement)))
            return true;
        plan_discard(p);
        TRY(wait_to_try_again(cx, losses));
        arena_free(scratch->arena);
    }
}
