#include "exec/rows/change.h"

#include "catalog/delta/files.h"

static bool remove_file(context *cx, const json *add, void *c)
{
    commit_remove_file(cx->arena, c, add, true);
    return true;
}

bool plan_row_change(plan *p, object *table, commit *c, const row_change *change)
{
    if (change->inserted || change->condition || change->updated.count)
        plan_obstacle(p, (span){0}, "writing rows");
    c->read_files = change->removes;
    TRY(!change->removes || p->session->mode == MODE_CHECK ||
        files_each(p->cx, c->base, remove_file, c));
    if (c->file_actions.length && property_is_true(c->base->metadata.properties, APPEND_ONLY))
        return fail(p->cx, "DELTA_CANNOT_MODIFY_APPEND_ONLY",
                    "rows cannot be removed while " APPEND_ONLY " is true");
    plan_commit(p, table, c);
    return true;
}

bool plan_rewrite(plan *p, object *table, commit *c)
{
    file_totals totals = {0};
    TRY(p->session->mode == MODE_CHECK || files_total(p->cx, table->snapshot, &totals));
    if (totals.count)
        plan_obstacle(p, (span){0}, "rewriting the data files");
    plan_commit(p, table, c);
    return true;
}

bool plan_result(plan *p, const relation *query)
{
    return plan_obstacle(p, query->span, "reading rows");
}
