/*
 * Rewriting the files that hold dropped fields or deleted rows, in three steps. The second needs
 * only the snapshot and one action, so it can run on another thread or another machine.
 */
#pragma once

#include "exec/core/plan.h"

/* The first step: the add of each file that the conditions leave, as text. */
MUST_CHECK bool purge_candidates(plan *p, const snapshot *s, list conditions, list *adds);

/*
 * The second: writes what is to replace one file, and gives the adds for that as lines of a
 * commit. `lines` stays without data if the file is clean. A dry run only tells which is the case.
 */
MUST_CHECK bool purge_file(plan *p, const snapshot *s, const json *add, bytes *lines);

/* The third. `results` has those lines, or NULL, for each of `adds`. It may plan no commit. */
MUST_CHECK bool plan_purge_commit(plan *p, object *table, list adds, list results,
                                  const char *predicate);

/* All three, with the second on every core. It plans no commit if every file is clean. */
MUST_CHECK bool plan_purge(plan *p, object *table, list conditions, const char *predicate);
