/* Columns that get their values by themselves: defaults, generated columns and identities. */
#pragma once

#include "exec/core/plan.h"
#include "exec/query/scope.h"

/* Spark works out the default of a column that exists before it asks whether the value fits. */
typedef enum { OF_NEW_COLUMN, OF_OLD_COLUMN } default_use;

MUST_CHECK bool check_default(plan *p, const field *f, const ast_expr *written, default_use use);
field *with_default(plan *p, const field *f, const ast_expr *written);

/* Each checks what the statement says, and gives `f` with that in its metadata. */
MUST_CHECK field *with_identity(plan *p, const field *f, const ast_clause *identity);
/* `sources` has the columns that the expression may use. */
MUST_CHECK field *with_generation(plan *p, const field *f, const ast_expr *written,
                                  const scope *sources);

/* Fails if one of `fields` has a default and the commit's protocol does not allow that. */
MUST_CHECK bool check_defaults_allowed(plan *p, const commit *c, list fields);
