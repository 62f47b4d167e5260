/* Commits that add or remove rows. */
#pragma once

#include "exec/query/relation.h"

typedef struct {
    const relation *inserted; /* has the table's columns, in order; may be NULL */
    const bool *omitted;      /* by column: one that is generated, and was given no value */

    bool removes;           /* takes out the rows that meet the condition */
    const relation *target; /* the table, as the two below read it */
    const term *condition;  /* NULL means every row */
    list updated;           /* a term for each column, if the rows are put back changed */
} row_change;

/* These complete `c` with its files, and plan it. */
MUST_CHECK bool plan_row_change(plan *p, object *table, commit *c, const row_change *change);
/* Writes every row again, under the metadata of `c`. */
MUST_CHECK bool plan_rewrite(plan *p, object *table, commit *c);
/* Makes the rows of `query` the plan's result. */
MUST_CHECK bool plan_result(plan *p, const relation *query);
