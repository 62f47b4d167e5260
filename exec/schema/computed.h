/* Columns that get their values by themselves: defaults, generated columns and identities. */
#pragma once

#include "exec/core/plan.h"
#include "exec/expr/term.h"

/* Each checks what the statement says, and gives `f` with that in its metadata. */
MUST_CHECK field *with_default(plan *p, const field *f, const ast_expr *value_written);
MUST_CHECK field *with_identity(plan *p, const field *f, const ast_clause *identity);
/* `sources` is a struct of the columns that the expression may use. */
MUST_CHECK field *with_generation(plan *p, const field *f, const ast_expr *written,
                                  const data_type *sources);

/* Fails if a column has a default and the protocol does not allow that. */
MUST_CHECK bool check_defaults_allowed(plan *p, const commit *c);
/* Fails if `t` may give another value for the same row. */
MUST_CHECK bool check_repeatable(plan *p, const term *t, const char *code, const char *what);
