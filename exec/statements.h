/* The planners, one for each kind of statement. execute.c says which of them get `table` opened. */
#pragma once

#include "exec/core/names.h"

typedef bool planner(plan *p, object *table, const ast_statement *s);

planner plan_create_table;
planner plan_drop_relation, plan_rename_relation, plan_set_location, plan_comment, plan_set_owner,
    plan_tags;
planner plan_add_columns, plan_drop_columns, plan_rename_column, plan_alter_columns,
    plan_replace_columns;
planner plan_set_properties, plan_unset_properties, plan_drop_feature, plan_cluster_by,
    plan_restore;
planner plan_add_constraint, plan_drop_constraint, plan_add_key, plan_drop_key;
planner plan_create_view, plan_alter_view;
planner plan_create_namespace, plan_drop_namespace, plan_use, plan_set;
planner plan_show_objects, plan_show_current, plan_show_columns, plan_show_properties,
    plan_show_create;
planner plan_describe, plan_describe_detail, plan_describe_history, plan_describe_namespace;
planner plan_query, plan_insert, plan_update, plan_delete, plan_merge;
planner plan_optimize, plan_reorg, plan_vacuum;

/* Parts that one planner takes from another. */

/* Fails if `table` cannot safely be changed, and notes the flaws that can be lived with. */
MUST_CHECK bool require_writable(plan *p, const object *table);
/* The part of that which fails if Spark may be writing to the table on S3. */
MUST_CHECK bool check_no_rival(plan *p, const snapshot *s);
/* What Spark's parser refuses before any table is looked up: bad types and reserved keys. */
MUST_CHECK bool check_wording(plan *p, const ast_statement *s);
/* Checks the properties, which are ast_clause, and gives them in their stored spelling. */
MUST_CHECK bool given_properties(plan *p, list clauses, list *properties);
MUST_CHECK bool plan_properties(plan *p, object *table, list given);
/* Gives row ids to the files that lack them. This comes before row tracking is enabled. */
MUST_CHECK bool plan_row_ids(plan *p, object *table);
/* The paths of the columns that a CLUSTER BY names, as ast_name. */
MUST_CHECK bool clustering_paths(plan *p, const data_type *schema, list names, list *paths);
/* Paths as commitInfo spells them. */
list logged_names(arena *a, list paths);
/* The property for a CHECK in CREATE TABLE. */
MUST_CHECK const property *check_in_new_table(plan *p, const data_type *schema,
                                              const ast_clause *check);
/* Adds a PRIMARY KEY, FOREIGN KEY or UNIQUE to the details of `entry`. */
MUST_CHECK bool add_key(plan *p, const object *table, const ast_clause *key, catalog_entry **entry);
/* Whether `table` had a key of that name, which is then dropped. */
bool drop_key_named(plan *p, const object *table, const char *name);
/* Hides the table or view, and deletes its files if the catalog owns them. */
MUST_CHECK bool drop_relation(plan *p, const catalog_entry *entry);
/* A table's or a view's properties as Spark lists them, with those of the protocol. */
list shown_properties(arena *a, const object *o);
