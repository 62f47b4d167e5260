/* Changes of metadata that depend on what the rows hold. A check takes the rows to be in order. */
#pragma once

#include "exec/query/relation.h"

/* Fails unless `condition` is true for every row of `rows`, which is a table. */
MUST_CHECK bool verify_condition(plan *p, const relation *rows, const term *condition,
                                 const char *text);
MUST_CHECK bool verify_not_null(plan *p, const object *table, list path, span where);
/* The identity column `f`, with a high-water mark that no stored value exceeds. */
MUST_CHECK field *synced_identity(plan *p, const object *table, field *f);
