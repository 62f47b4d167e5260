/* Commits that add or remove rows. Their files are written while they are planned. */
#pragma once

#include "exec/core/plan.h"
#include "exec/query/relation.h"

typedef struct {
    const relation *inserted; /* has the table's columns, in order; may be NULL */
    const bool *omitted;      /* by column: one that is generated, and was given no value */

    bool removes;            /* takes out the rows that meet the condition ... */
    bool only_where_written; /* ... in the partitions that get inserted rows */
    const relation *target;  /* the table, as the two below read it */
    const term *condition;   /* NULL means every row */
    list updated;            /* a term for each column, if the rows are put back changed */
} row_change;

/* These complete `c` with its files, and plan it unless it changes nothing. */
MUST_CHECK bool plan_row_change(plan *p, object *table, commit *c, const row_change *change);
/* Writes every row again, under the metadata of `c`. */
MUST_CHECK bool plan_rewrite(plan *p, object *table, commit *c);

/* Notes what keeps the files of the table from being changed here. */
void note_file_obstacles(plan *p, const commit *c);
/* Fails for a table that is append-only. */
MUST_CHECK bool check_may_remove(plan *p, const metadata *m);
