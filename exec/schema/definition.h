/* What CREATE TABLE says about a table, checked and in Delta's terms. */
#pragma once

#include "exec/core/names.h"
#include "exec/query/relation.h"

typedef struct {
    metadata metadata;    /* without properties, and without an id */
    const relation *rows; /* of AS SELECT or CLONE */
    list inherited;       /* the properties of the table that LIKE or CLONE copies */
    list clustering;      /* of ast_name */
} definition;

MUST_CHECK bool define_table(plan *p, const ast_statement *s, definition *d);

/* Its properties, and ones that give a new table its protocol. What Delta keeps itself is left out.
 */
list properties_to_recreate(arena *a, const snapshot *s);
