/* CLUSTER BY. */
#include "base/text.h"
#include "catalog/delta/clustering.h"
#include "exec/core/paths.h"
#include "exec/statements.h"

enum { MOST_CLUSTERING_COLUMNS = 4 };

static bool find_columns(plan *p, const data_type *schema, list names, const char *missing_code,
                         list *paths)
{
    FOR_EACH (const ast_name, name, names) {
        field_lookup found;
        if (!resolve_path(p, schema, name->parts, name->node.span, &found)) {
            p->cx->error->code = missing_code;
            return false;
        }
        FOR_EACH (const list, earlier, *paths)
            if (path_equal(*earlier, found.path))
                return fail_at(p->cx, name->node.span, "DELTA_DUPLICATE_COLUMNS_FOUND",
                               "%s is listed twice", path_text(p->arena, found.path));
        list_push(p->arena, paths, CLONE(p->arena, &found.path));
    }
    return true;
}

static list logged_names(arena *a, list paths)
{
    list names = {0};
    FOR_EACH (const list, path, paths)
        list_push(a, &names, path_logged_text(a, *path));
    return names;
}

bool cluster_by(plan *p, commit *c, list names, const char *missing_code, list *logged)
{
    list paths = {0};
    TRY(find_columns(p, c->metadata.schema, names, missing_code, &paths));
    if (c->metadata.partition_columns.count)
        return fail(p->cx, "DELTA_ALTER_TABLE_CLUSTER_BY_ON_PARTITIONED_TABLE_NOT_ALLOWED",
                    "a partitioned table cannot also be clustered") ||
               hint(p->cx,
                    "Rebuild it with CREATE OR REPLACE TABLE ... CLUSTER BY (...) AS SELECT.");
    if (paths.count > MOST_CLUSTERING_COLUMNS)
        return fail(p->cx, "DELTA_CLUSTER_BY_INVALID_NUM_COLUMNS",
                    "a table can be clustered by at most %d columns, not %u",
                    MOST_CLUSTERING_COLUMNS, paths.count);
    *logged = logged_names(p->arena, paths);
    return clustering_set(p->cx, c, paths);
}

bool plan_cluster_by(plan *p, object *table, const ast_statement *s)
{
    arena *a = p->arena;
    metadata next = table->snapshot->metadata;
    bool is_automatic = text_equal(s->clustering->word, "AUTO");
    if (is_automatic != json_is_true(json_get(table->entry->details, DETAIL_AUTOMATIC_CLUSTERING)))
        plan_details(p, table,
                     entry_with_detail(a, table->entry, DETAIL_AUTOMATIC_CLUSTERING,
                                       is_automatic ? json_boolean(a, true) : NULL),
                     "CLUSTER BY");
    bool is_clustered = table->snapshot->protocol.features & FEATURE(CLUSTERING);
    if (!s->clustering->paths.count && is_automatic == is_clustered)
        return p->summary || plan_nothing(p, is_clustered ? "the table is clustered"
                                                          : "the table is not clustered");

    next.properties = properties_with(a, next.properties, FEATURE_PREFIX "clustering", "supported");
    commit *c = plan_metadata(p, table, "CLUSTER BY", next);
    list columns;
    TRY(c &&
        (cluster_by(p, c, s->clustering->paths, "DELTA_COLUMN_NOT_FOUND_IN_SCHEMA", &columns) ||
         blame(p->cx, s->clustering->node.span)));
    json_add_text(a, c->parameters, "oldClusteringColumns",
                  text_join(a, logged_names(a, clustering_columns(a, table->snapshot)), ","));
    json_add_text(a, c->parameters, "newClusteringColumns", text_join(a, columns, ","));
    plan_commit(p, table, c);
    return true;
}
