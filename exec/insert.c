/* INSERT. */
#include "base/text.h"
#include "catalog/delta/widening.h"
#include "exec/core/paths.h"
#include "exec/core/types.h"
#include "exec/expr/function.h"
#include "exec/rows/change.h"
#include "exec/schema/fitting.h"
#include "exec/statements.h"

typedef struct {
    plan *plan;
    const ast_statement *statement;
    resolver resolver;
    const data_type *schema; /* the table's, with what merging adds */
    list targets;            /* the name of the column that each of the query's goes to */
    map fixed;               /* terms by column, from PARTITION (p = 1) */
    bool *omitted;
} insertion;

static bool find_column(const insertion *in, const ast_name *name, const field **f)
{
    field_lookup found;
    TRY(resolve_path(in->plan, in->schema, name->parts, name->node.span, &found));
    *f = type_field(in->schema, found.path.items[0]);
    return true;
}

static bool fix_partitions(insertion *in, const metadata *m)
{
    plan *p = in->plan;
    FOR_EACH (const ast_clause, given, in->statement->assignments) {
        const field *f;
        TRY(find_column(in, given->path, &f));
        TRY(metadata_is_partitioned_by(m, f->name) || type_is_open(m->schema) ||
            fail_at(p->cx, given->node.span, "NON_PARTITION_COLUMN",
                    "the table is not partitioned by %s", name_text(p->arena, f->name)));
        const term *t = given->expression
                            ? resolve_value(&in->resolver, &(scope){0}, given->expression, f)
                            : NULL;
        TRY(t || !given->expression);
        map_put(&in->fixed, f->name, t);
    }
    return true;
}

static bool choose_targets(insertion *in)
{
    plan *p = in->plan;
    const ast_statement *s = in->statement;
    map seen = {p->arena, true};
    FOR_EACH (const ast_name, name, s->paths) {
        const field *f;
        TRY(find_column(in, name, &f));
        TRY(!(s->paths.count > 1 && map_put(&seen, f->name, f)) ||
            fail_at(p->cx, name->node.span, "COLUMN_ALREADY_EXISTS", "%s is listed twice",
                    name_text(p->arena, f->name)));
        list_push(p->arena, &in->targets, f->name);
    }
    FOR_EACH (const field, f, in->schema->fields)
        if (!s->paths.count && !map_get(&in->fixed, f->name))
            list_push(p->arena, &in->targets, f->name);
    return true;
}

static bool refuse_count(const insertion *in, const data_type *given, span where)
{
    plan *p = in->plan;
    arena *a = p->arena;
    uint32_t wanted = in->targets.count, count = given->fields.count;
    bool listed = in->statement->paths.count;
    report(p->cx, where,
           listed           ? "INSERT_COLUMN_ARITY_MISMATCH"
           : count < wanted ? "DELTA_INSERT_COLUMN_ARITY_MISMATCH"
                            : "DELTA_METADATA_MISMATCH",
           "%u values are given for %u columns\n  columns: %s\n  values:  %s", count, wanted,
           names_sql(a, in->targets), type_text(a, given));
    p->cx->error->subject = OTHER_FIELDS;
    if (listed)
        return false;
    return count < wanted
               ? hint(p->cx, "List the columns that you give: INSERT INTO %s (%s) ...",
                      object_sql(a, p->subject), names_sql(a, list_head(in->targets, count)))
               : hint(p->cx,
                      "Add the columns with ALTER TABLE, or let INSERT add them:\nSET " AUTO_MERGE
                      " = true;");
}

/* Each value is cast straight to its column's type, so rows need not agree with each other. */
static const relation *resolve_rows(insertion *in, const ast_query *q)
{
    arena *a = in->plan->arena;
    relation *values = MAKE(a, relation, RELATION_VALUES, .span = q->node.span);
    list fields = {0};
    FOR_EACH (const char, name, in->targets)
        list_push(a, &fields, type_field(in->schema, name));
    values->type = type_struct(a, fields);
    FOR_EACH (const ast_expr, written, q->items) {
        list cells = written->node.kind == AST_ROW ? written->arguments : list_of(a, written),
             *row = NEW(a, list), given = {0};
        FOR_EACH (const ast_expr, cell, cells) {
            const term *t =
                cells.count == fields.count
                    ? resolve_value(&in->resolver, &(scope){0}, cell, fields.items[cell_index])
                : is_default_word(cell) ? term_literal(a, type_of_kind(TYPE_VOID), NULL_VALUE)
                                        : resolve_expression(&in->resolver, &(scope){0}, cell);
            TRY(t);
            list_push(a, row, t);
            if (cells.count != fields.count)
                list_push(a, &given,
                          field_new(a, text_format(a, "col%zu", cell_index + 1), t->type));
        }
        TRY(!given.count || refuse_count(in, type_struct(a, given), written->node.span));
        list_push(a, &values->rows, row);
    }
    return values;
}

/* Whether every row of VALUES says DEFAULT at that position. */
static bool is_always_default(const ast_query *q, size_t position)
{
    TRY(q->node.kind == AST_VALUES);
    FOR_EACH (const ast_expr, row, q->items)
        TRY(row->node.kind != AST_ROW ? is_default_word(row)
                                      : position < row->arguments.count &&
                                            is_default_word(row->arguments.items[position]));
    return true;
}

static void merge_schema(insertion *in, const snapshot *base, const data_type *given)
{
    arena *a = in->plan->arena;
    list fields = list_copy(a, in->schema->fields);
    FOR_EACH (const field, f, given->fields) {
        if (f_index >= in->targets.count)
            list_push(a, &in->targets, f->name);
        field_lookup found = schema_find(a, in->schema, list_of(a, in->targets.items[f_index]));
        if (!found.field) {
            list_push(a, &fields, field_new(a, f->name, storable_type(a, f->type)));
            continue;
        }
        field *merged = fields.items[found.index] = CLONE(a, found.field);
        merged->type = merged_type(a, base, merged->type, f->type);
    }
    const data_type *merged = type_with_fields(a, in->schema, fields);
    in->schema = type_equal(merged, in->schema) ? in->schema : widening_record(a, base, merged);
}

static const term *value_for(insertion *in, const field *f, size_t index, const relation *rows,
                             const map *positions)
{
    plan *p = in->plan;
    const size_t *position = map_get(positions, f->name);
    const term *fixed = map_get(&in->fixed, f->name);
    if (position && field_is_computed(f) && is_always_default(in->statement->query, *position))
        position = NULL;
    if (position && field_is_identity(f) &&
        !json_is_true(json_get(f->metadata, FIELD_IDENTITY_EXPLICIT)))
        return NULL_AFTER(fail(p->cx, "DELTA_IDENTITY_COLUMNS_EXPLICIT_INSERT_NOT_SUPPORTED",
                               "%s is GENERATED ALWAYS AS IDENTITY, so it takes no value",
                               name_text(p->arena, f->name)) ||
                          hint(p->cx, "List the other columns after the table's name."));
    if (position)
        return fit_value(p, relation_column(p->arena, rows, *position, rows->span), f);
    in->omitted[index] = !fixed && field_is_computed(f);
    TRY(fixed || f->nullable || in->omitted[index] || field_text(f, FIELD_DEFAULT) ||
        fail(p->cx, "DELTA_MISSING_NOT_NULL_COLUMN_VALUE",
             "%s is NOT NULL and has no default, so it needs a value",
             name_text(p->arena, f->name)) ||
        about(p->cx, f->name));
    return fixed ? fixed : default_value(p, f);
}

static const relation *in_table_order(insertion *in, const relation *rows)
{
    arena *a = in->plan->arena;
    map positions = {a, true};
    FOR_EACH (const char, name, in->targets)
        map_put(&positions, name, CLONE(a, &name_index));
    list outputs = {0};
    in->omitted = NEW_ARRAY(a, bool, in->schema->fields.count);
    FOR_EACH (const field, f, in->schema->fields) {
        const term *t = value_for(in, f, f_index, rows, &positions);
        TRY(t);
        list_push(a, &outputs, t);
    }
    return relation_project(a, rows, outputs, type_field_names(a, in->schema));
}

static const relation *inserted_rows(insertion *in, const snapshot *base)
{
    plan *p = in->plan;
    const ast_statement *s = in->statement;
    bool merges = session_setting_is(p->session, AUTO_MERGE, "true"),
         is_open = type_is_open(in->schema) && !s->paths.count;
    bool is_direct = s->query->node.kind == AST_VALUES && !is_open && !s->by_name;
    const relation *rows = is_direct ? resolve_rows(in, s->query) : NULL;
    TRY(rows ||
        (is_direct && !merges ? false
                              : (rows = resolve_query(&in->resolver, NULL, s->query)) != NULL));
    p->query = rows;
    if (type_is_open(rows->type) && merges && !type_is_open(in->schema))
        in->schema = type_struct(
            p->arena, list_plus(p->arena, in->schema->fields,
                                field_new(p->arena, OTHER_FIELDS, type_of_kind(TYPE_UNKNOWN))));
    if (is_open || type_is_open(rows->type))
        return relation_unknown(p->arena, "columns that are not known", list_of(p->arena, rows),
                                rows->span);
    in->targets = s->by_name ? type_field_names(p->arena, rows->type) : in->targets;
    if (merges && (!s->paths.count || rows->type->fields.count == s->paths.count))
        merge_schema(in, base, rows->type);
    TRY(rows->type->fields.count == in->targets.count ||
        refuse_count(in, rows->type, s->query->node.span));
    field_lookup found;
    FOR_EACH (const char, name, in->targets)
        TRY(!s->by_name ||
            resolve_path(p, in->schema, list_of(p->arena, name), s->query->node.span, &found));
    return in_table_order(in, rows);
}

/* An overwrite with PARTITION (p = 1) or REPLACE WHERE leaves the other rows. */
static bool limit_overwrite(const insertion *in, row_change *change)
{
    plan *p = in->plan;
    arena *a = p->arena;
    const scope columns = {visible_columns(a, change->target, (list){0})};
    if (in->statement->where)
        return (change->condition = resolve_condition(&in->resolver, &columns, in->statement->where,
                                                      "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN")) !=
               NULL;
    FOR_EACH (const visible, column, columns.columns) {
        const term *fixed = map_get(&in->fixed, column->name);
        const term *test =
            fixed ? term_call(p->cx, function_named("<=>"),
                              list_plus(a, list_of(a, column->term), fixed), fixed->span)
                  : NULL;
        TRY(test || !fixed);
        if (test)
            change->condition =
                change->condition
                    ? term_call(p->cx, function_named("and"),
                                list_plus(a, list_of(a, change->condition), test), test->span)
                    : test;
    }
    return true;
}

bool plan_insert(plan *p, object *table, const ast_statement *s)
{
    arena *a = p->arena;
    metadata next = table->snapshot->metadata;
    insertion in = {p, s, resolver_new(p), next.schema, .fixed = {a, true}};
    TRY(resolve_common_tables(&in.resolver, NULL, s->common_tables, false) &&
        fix_partitions(&in, &next) && choose_targets(&in));
    row_change change = {inserted_rows(&in, table->snapshot), .removes = s->overwrite || s->where};
    TRY(change.inserted);
    change.omitted = in.omitted;
    if (change.removes) {
        change.target = relation_of_table(a, CLONE(a, table), s->table->node.span);
        TRY(limit_overwrite(&in, &change));
        change.only_where_written =
            !s->where && next.partition_columns.count &&
            session_setting_is(p->session, "spark.sql.sources.partitionOverwriteMode", "dynamic");
    }
    bool merged = in.schema != next.schema;
    next.schema = in.schema;
    commit *c =
        merged ? plan_metadata(p, table, "WRITE", next) : commit_new(a, table->snapshot, "WRITE");
    TRY(c);
    json_add_text(a, c->parameters, "mode", change.removes ? "Overwrite" : "Append");
    json_add(a, c->parameters, "partitionBy", json_array(a));
    return plan_row_change(p, table, c, &change);
}
