/* A query whose names are resolved, as a tree of steps. Views and CTEs are part of the tree. */
#pragma once

#include "exec/core/plan.h"
#include "exec/expr/term.h"

typedef enum {
    RELATION_TABLE,
    RELATION_VALUES,
    RELATION_RANGE, /* `limit` numbers, from `offset` on */
    RELATION_PROJECT,
    RELATION_AGGREGATE, /* its outputs are the keys, and then the aggregates */
    RELATION_FILTER,    /* this and the next three have the columns of their inputs */
    RELATION_SORT,
    RELATION_LIMIT,
    RELATION_UNION,
    RELATION_OPAQUE, /* understood well enough to check, but not to run */
} relation_kind;

typedef struct need need;

struct relation {
    relation_kind kind;
    const data_type *type; /* a struct */
    list inputs;
    list outputs;     /* of term, one for each column */
    list conditions;  /* of term: what it filters, joins, groups or sorts by */
    const char *name; /* what an opaque relation is, for a message */
    span span;

    const object *table;
    list rows;       /* of VALUES: each a list of terms */
    list directions; /* of a sort: ASC, DESC NULLS FIRST and so on */
    int64_t limit, offset, step;

    list starred; /* the tables from which it takes whatever columns they have */
    need *needed; /* see needs.h */
};

relation *relation_of_table(arena *a, const object *table, span where);
/* A step with the same columns as `input`. */
relation *relation_over(arena *a, relation_kind kind, const relation *input, list conditions);
/* `names` has the name for each of `outputs`. */
relation *relation_project(arena *a, const relation *input, list outputs, list names);
/* An opaque relation whose columns are not known. */
relation *relation_unknown(arena *a, const char *what, list inputs, span where);

const term *relation_column(arena *a, const relation *r, size_t index, span where);
list relation_columns(arena *a, const relation *r);

/* The table whose values `t` passes on unchanged, and their path in it; or NULL. */
const object *term_origin(arena *a, const term *t, list *path);
