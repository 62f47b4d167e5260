#include "exec/schema/definition.h"

#include "base/text.h"
#include "catalog/delta/clustering.h"
#include "catalog/delta/validate.h"
#include "exec/core/paths.h"
#include "exec/core/types.h"
#include "exec/query/resolver.h"
#include "exec/schema/computed.h"
#include "exec/schema/fitting.h"

list properties_to_recreate(arena *a, const snapshot *s)
{
    list properties = {0};
    FOR_EACH (const property, p, s->metadata.properties)
        if (p->value && !property_is_internal(p->key) && !property_is_protocol_setting(p->key))
            list_push(a, &properties, p);
    list_extend(a, &properties, protocol_as_properties(a, &s->protocol));
    return properties;
}

static const field *completed_field(plan *p, const ast_statement *s, const ast_column *written,
                                    field *f, const data_type *plain)
{
    FOR_EACH (const ast_clause, key, s->constraints)
        FOR_EACH (const ast_name, name, key->paths)
            f->nullable &= !(text_equal(key->word, "PRIMARY KEY") &&
                             name_equal(name->parts.items[0], f->name));
    TRY(!written->default_value || !(written->generated || written->identity) ||
        fail_at(p->cx, written->node.span,
                written->identity ? "IDENTITY_COLUMN_WITH_DEFAULT_VALUE"
                                  : "GENERATED_COLUMN_WITH_DEFAULT_VALUE",
                "%s is generated, so it cannot have a default", name_text(p->arena, f->name)));
    if (written->default_value)
        return with_default(p, f, written->default_value);
    if (written->generated)
        return with_generation(p, f, written->generated, plain);
    return written->identity ? with_identity(p, f, written->identity) : f;
}

/* In Hive's style, PARTITIONED BY defines columns of its own. */
static const data_type *stated_schema(plan *p, const ast_statement *s)
{
    arena *a = p->arena;
    list columns = list_copy(a, s->columns), plain = {0};
    FOR_EACH (const ast_column, partition, s->partitioning)
        if (partition->node.kind == AST_COLUMN_DEFINITION && partition->type)
            list_push(a, &columns, partition);
    TRY(columns.count == s->columns.count ||
        columns.count == s->columns.count + s->partitioning.count ||
        fail(p->cx, "INVALID_PARTITIONING",
             "PARTITIONED BY cannot mix columns with and without types"));
    const data_type *schema = struct_from_ast(p, columns);
    TRY(schema);
    FOR_EACH (const ast_column, written, columns)
        if (!written->generated && !written->identity)
            list_push(a, &plain, field_at(schema, written_index));
    const data_type *sources = type_struct(a, plain);
    FOR_EACH (const ast_column, written, columns)
        TRY(schema->fields.items[written_index] = (field *)completed_field(
                p, s, written, schema->fields.items[written_index], sources));
    return schema;
}

static bool define_from_query(plan *p, const ast_statement *s, definition *d)
{
    resolver r = resolver_new(p);
    TRY(p->query = d->rows = resolve_query(&r, NULL, s->query));
    d->metadata.schema = storable_type(p->arena, d->rows->type);
    if (!s->columns.count)
        return true;
    TRY(plan_addition(p, s->query->node.span, "a list of columns together with AS SELECT"));
    plan_obstacle(p, s->query->node.span, "a list of columns together with AS SELECT");
    return (d->metadata.schema = stated_schema(p, s)) != NULL;
}

static bool define_from_table(plan *p, const ast_statement *s, definition *d)
{
    arena *a = p->arena;
    const object *other = open_relation(p, s->other, p->session->namespace);
    TRY(other);
    if (!other->snapshot) {
        resolver r = resolver_new(p);
        const relation *rows = resolve_view(&r, other);
        return rows && (d->metadata.schema = storable_type(a, rows->type));
    }
    const metadata *m = &other->snapshot->metadata;
    d->metadata = (metadata){.description = m->description,
                             .schema = m->schema,
                             .partition_columns = m->partition_columns};
    d->inherited = properties_with(a, properties_to_recreate(a, other->snapshot), MAPPING_MAX_ID,
                                   property_get(m->properties, MAPPING_MAX_ID));
    if (text_equal(s->word, "LIKE"))
        return true;
    d->rows = relation_of_table(a, other, s->other->node.span);
    list paths = clustering_columns(a, other->snapshot);
    FOR_EACH (const list, path, paths)
        list_push(a, &d->clustering, MAKE(a, ast_name, .parts = *path));
    return plan_obstacle(p, s->other->node.span, "CLONE");
}

/* A query whose columns are not all known may well give this one. */
static void assume_column(arena *a, metadata *m, const ast_name *name)
{
    if (type_is_open(m->schema) && !type_field(m->schema, name->parts.items[0]))
        m->schema = type_struct(
            a, list_plus(a, m->schema->fields,
                         field_new(a, name->parts.items[0], type_of_kind(TYPE_UNKNOWN))));
}

static bool add_partition_column(plan *p, const ast_column *written, metadata *m)
{
    arena *a = p->arena;
    span where = written->node.span;
    field_lookup found;
    if (written->node.kind != AST_COLUMN_DEFINITION)
        return fail_at(p->cx, where,
                       name_equal(list_last(((const ast_expr *)written)->name->parts), "bucket")
                           ? "DELTA_OPERATION_NOT_ALLOWED_DETAIL"
                           : "DELTA_OPERATION_NOT_ALLOWED",
                       "Delta partitions by columns, not by expressions") ||
               hint(p->cx, "Add a generated column, and partition by that.");
    assume_column(a, m, written->name);
    TRY(resolve_path(p, m->schema, written->name->parts, where, &found));
    const field *f = found.field;
    if (found.path.count > 1)
        return fail_at(p->cx, where, "DELTA_OPERATION_NOT_ALLOWED",
                       "cannot partition by a nested field");
    if (metadata_is_partitioned_by(m, f->name))
        return fail_at(p->cx, where, "COLUMN_ALREADY_EXISTS", "%s is listed twice",
                       name_text(a, f->name));
    if (type_is_container(f->type) || f->type->kind == TYPE_VARIANT || f->type->kind == TYPE_VOID)
        return fail_at(p->cx, where, "INVALID_PARTITION_COLUMN_DATA_TYPE",
                       "cannot partition by %s, which has the type %s", name_text(a, f->name),
                       type_sql(a, f->type));
    if (field_is_identity(f))
        return fail_at(p->cx, where, "DELTA_IDENTITY_COLUMNS_PARTITION_NOT_SUPPORTED",
                       "cannot partition by the identity column %s", name_text(a, f->name));
    list_push(a, &m->partition_columns, f->name);
    return true;
}

bool define_table(plan *p, const ast_statement *s, definition *d)
{
    metadata *m = &d->metadata;
    *d = (definition){0};
    if (s->clustering && s->partitioning.count)
        return fail_at(p->cx, s->clustering->node.span,
                       "SPECIFY_CLUSTER_BY_WITH_PARTITIONED_BY_IS_NOT_ALLOWED",
                       "a table is either partitioned or clustered, not both");
    TRY(s->query   ? define_from_query(p, s, d)
        : s->other ? define_from_table(p, s, d)
                   : (m->schema = stated_schema(p, s)) != NULL);
    TRY(validate_distinct_names(p->cx, m->schema, "COLUMN_ALREADY_EXISTS"));
    m->description = s->comment ? s->comment : m->description;
    m->partition_columns =
        s->partitioning.count || s->clustering ? (list){0} : m->partition_columns;
    d->clustering = s->clustering ? s->clustering->paths : d->clustering;
    FOR_EACH (const ast_name, name, d->clustering)
        assume_column(p->arena, m, name);
    FOR_EACH (const ast_column, written, s->partitioning)
        TRY(add_partition_column(p, written, m));
    return !m->partition_columns.count || m->partition_columns.count < m->schema->fields.count ||
           fail(p->cx, "ALL_PARTITION_COLUMNS_NOT_ALLOWED",
                "a table cannot be partitioned by all of its columns");
}
