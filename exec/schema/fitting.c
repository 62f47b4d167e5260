#include "exec/schema/fitting.h"

#include "base/path.h"
#include "base/text.h"
#include "catalog/delta/widening.h"
#include "exec/core/types.h"
#include "exec/expr/coercion.h"
#include "exec/schema/dependents.h"

const term *fit_value(plan *p, const term *t, const field *f)
{
    arena *a = p->arena;
    bool differs_in_fields = t->type->kind == TYPE_STRUCT && f->type->kind == TYPE_STRUCT &&
                             t->type->fields.count < f->type->fields.count;
    TRY(can_cast(t->type, f->type) ||
        fail_at(p->cx, t->span,
                differs_in_fields ? "DELTA_INSERT_COLUMN_ARITY_MISMATCH"
                                  : "DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION",
                "%s has the type %s, and cannot take %s", name_text(a, f->name),
                type_sql(a, f->type), type_sql(a, t->type)) ||
        about(p->cx, f->name));
    return type_equal(t->type, f->type)
               ? t
               : term_new(a, (term){TERM_CAST, f->type, t->span, list_of(a, t), f->name});
}

bool is_default_word(const ast_expr *e)
{
    return e->node.kind == AST_COLUMN && e->name->parts.count == 1 &&
           name_equal(e->name->parts.items[0], "DEFAULT") &&
           e->node.span.end - e->node.span.start == strlen("DEFAULT");
}

bool field_is_computed(const field *f)
{
    return field_is_identity(f) || field_text(f, FIELD_GENERATED);
}

const term *default_value(plan *p, const field *f)
{
    const char *text = field_text(f, FIELD_DEFAULT);
    const term *t =
        text ? resolve_stored(p, &(scope){0},
                              &(stored_rule){f->name, text, list_of(p->arena, f->name), true})
             : term_literal(p->arena, f->type, NULL_VALUE);
    return t ? fit_value(p, t, f) : NULL;
}

const term *resolve_value(const resolver *r, const scope *s, const ast_expr *e, const field *f)
{
    if (is_default_word(e))
        return default_value(r->plan, f);
    const term *t = resolve_expression(r, s, e);
    return t ? fit_value(r->plan, t, f) : NULL;
}

const data_type *storable_type(arena *a, const data_type *type)
{
    list fields = {0};
    FOR_EACH (const field, f, type->fields)
        if (!field_is_others(f) || type_field(type, OTHER_FIELDS) == f)
            list_push(a, &fields,
                      MAKE(a, field, f->name, storable_type(a, f->type),
                           type->kind != TYPE_MAP || f_index));
    return type_is_container(type) ? MAKE(a, data_type, type->kind, .fields = fields)
                                   : type_unbounded(a, type);
}

/* Delta widens by itself only within one family of types. */
static bool widens_by_itself(const snapshot *s, const data_type *from, const data_type *to)
{
    bool changes_family = type_is_integral(from) && !type_is_integral(to);
    return widening_is_enabled(s) && !changes_family && !type_equal(from, to) &&
           widening_allows(from, to);
}

const data_type *merged_type(arena *a, const snapshot *s, const data_type *stored,
                             const data_type *incoming)
{
    if (!type_is_container(stored) || stored->kind != incoming->kind)
        return stored->kind == TYPE_VOID || widens_by_itself(s, stored, incoming)
                   ? storable_type(a, incoming)
                   : stored;
    list fields = list_copy(a, stored->fields);
    FOR_EACH (const field, f, incoming->fields) {
        if (f_index >= stored->fields.count) {
            list_push(a, &fields, field_new(a, f->name, storable_type(a, f->type)));
            continue;
        }
        field *merged = fields.items[f_index] = CLONE(a, field_at(stored, f_index));
        merged->type = merged_type(a, s, merged->type, f->type);
    }
    return type_with_fields(a, stored, fields);
}
