#include "exec/rows/verify.h"

#include "catalog/delta/files.h"

static bool require_no_rows(plan *p, const object *table, const char *what, span where)
{
    file_totals totals = {0};
    TRY(p->session->mode == MODE_CHECK || files_total(p->cx, table->snapshot, &totals));
    return !totals.may_hold_rows || plan_obstacle(p, where, what);
}

bool verify_condition(plan *p, const relation *rows, const term *condition, const char *text)
{
    (void)text;
    return require_no_rows(p, rows->table, "a new constraint on a table that has rows",
                           condition->span);
}

bool verify_not_null(plan *p, const object *table, list path, span where)
{
    (void)path;
    return require_no_rows(p, table, "SET NOT NULL on a table that has rows", where);
}

field *synced_identity(plan *p, const object *table, field *f)
{
    return require_no_rows(p, table, "SYNC IDENTITY on a table that has rows", (span){0}) ? f
                                                                                          : NULL;
}
