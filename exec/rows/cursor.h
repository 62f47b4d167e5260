/* Running a query: a cursor for each of its relations, which pulls batches from those below. */
#pragma once

#include "exec/rows/scan.h"

typedef struct cursor cursor;

struct cursor {
    plan *plan;
    const relation *relation;
    list inputs;
    context cx; /* its memory lasts for one batch */

    size_t position;   /* among the files, inputs or rows that it goes through */
    int64_t rows_seen; /* by a limit */
    int64_t most;      /* no more rows than this will be asked for */
    scan *scan;
    file_reader *file;
    bool is_gathered;
    list gathered; /* the rows of a sort or an aggregate, each an array of values */
};

/* `query` can be run; see obstacles.h. Only the lists of files are read as yet. */
MUST_CHECK cursor *cursor_open(plan *p, const relation *query);
MUST_CHECK bool cursor_next(cursor *c, batch *out);
/* Lets go of the files that a limit has left open. */
void cursor_close(cursor *c);

/* These read all of a cursor's input into `gathered`. */
MUST_CHECK bool gather_groups(cursor *c);
MUST_CHECK bool gather_sorted(cursor *c);
/* Fails if they hold more than they may. */
MUST_CHECK bool check_gathered_size(const cursor *c, const arena *a);
