/*
 * Column pruning: which columns, down to the nested field, a query cannot do without. What it
 * filters, joins, groups and sorts by counts; what a subquery or view offers in vain does not.
 */
#pragma once

#include "exec/query/relation.h"

/* Has the shape of a type. NULL means that nothing is needed. */
struct need {
    bool whole;
    need **fields;
};

/* These fill in `needed` of each relation below. */
void needs_of_relation(arena *a, const relation *r);
void needs_of_term(arena *a, const term *t);

/* What is needed of a field of the type that `n` is about. */
const need *need_at(const need *n, size_t index);
/* The paths that are needed whole, as lists of names. */
list needed_paths(arena *a, const data_type *type, const need *n);
/* `type` without the struct fields that are not needed. */
const data_type *needed_type(arena *a, const data_type *type, const need *n);
