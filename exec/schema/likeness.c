#include "exec/schema/likeness.h"

#include "base/path.h"
#include "base/text.h"
#include "exec/core/types.h"

static const char *type_difference(arena *a, list path, const data_type *stated,
                                   const data_type *stored);

static const char *field_difference(arena *a, list path, const field *stated, const field *stored)
{
    static const char *const keys[][2] = {
        {FIELD_COMMENT, "comment"},
        {FIELD_DEFAULT, "default"},
        {FIELD_GENERATED, "expression"},
    };
    const char *what = !text_equal(stated->name, stored->name) ? "spelling"
                       : stated->nullable != stored->nullable  ? "nullability"
                                                               : NULL;
    for (size_t i = 0; i < COUNT_OF(keys) && !what; i++)
        if (!text_equal(field_text(stated, keys[i][0]), field_text(stored, keys[i][0])))
            what = keys[i][1];
    return what ? CONCAT(a, "the ", what, " of ", path_text(a, path), " differs")
                : type_difference(a, path, stated->type, stored->type);
}

static bool same_outline(const data_type *left, const data_type *right)
{
    return type_is_container(left) ? left->kind == right->kind
                                   : type_equal(left, right) && left->bound == right->bound &&
                                         left->length == right->length;
}

static const char *type_difference(arena *a, list path, const data_type *stated,
                                   const data_type *stored)
{
    if (!same_outline(stated, stored))
        return CONCAT(a, path_text(a, path), " has the type ", type_sql(a, stored), ", not ",
                      type_sql(a, stated));
    FOR_EACH (const field, f, stored->fields)
        if (!type_field(stated, f->name) && !field_is_others(f))
            return CONCAT(a, "the statement lacks ", path_text(a, list_plus(a, path, f->name)));
    FOR_EACH (const field, f, stated->fields) {
        const field *other = type_field(stored, f->name);
        list inner = list_plus(a, path, f->name);
        if (!other && !type_is_open(stored))
            return CONCAT(a, "the table lacks ", path_text(a, inner));
        const char *difference = other && other->type->kind != TYPE_UNKNOWN
                                     ? field_difference(a, inner, f, other)
                                     : NULL;
        if (difference)
            return difference;
    }
    return NULL;
}

const char *schema_difference(arena *a, const data_type *stated, const data_type *stored)
{
    return type_difference(a, (list){0}, stated, stored);
}
