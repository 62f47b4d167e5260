/* What a table asks of each row that it is given: computed columns, lengths and constraints. */
#pragma once

#include "exec/core/plan.h"
#include "exec/expr/term.h"

typedef struct guard guard;

/* `omitted` marks the columns to compute; it may be NULL. Notes what it could not enforce. */
MUST_CHECK guard *guard_new(plan *p, commit *c, const bool *omitted);
/* Completes and checks a row. New values are in the memory of `cx`. */
MUST_CHECK bool guard_row(guard *g, context *cx, value *row);
/* Records in the commit how far its identity columns have counted. */
void guard_finish(const guard *g);
