/* Fitting values to a table's columns, for INSERT, UPDATE and MERGE. */
#pragma once

#include "exec/query/resolver.h"

#define AUTO_MERGE "spark.databricks.delta.schema.autoMerge.enabled"

/* `t` as a value of the column `f`. */
MUST_CHECK const term *fit_value(plan *p, const term *t, const field *f);
/* Like fit_value, but `e` may also be the word DEFAULT. */
MUST_CHECK const term *resolve_value(const resolver *r, const scope *s, const ast_expr *e,
                                     const field *f);
/* What `f` holds if it is given nothing: its default, or NULL. */
MUST_CHECK const term *default_value(plan *p, const field *f);
bool is_default_word(const ast_expr *e);
bool field_is_computed(const field *f);

/* What the column's type becomes when schemas are merged, so that it can take `incoming`. */
const data_type *merged_type(arena *a, const snapshot *s, const data_type *stored,
                             const data_type *incoming);
/* A type with no more than names and kinds, fit for a new column. */
const data_type *storable_type(arena *a, const data_type *type);
