/* Aggregates. An average is resolved as a sum over a count, so each of these needs one value. */
#include "exec/expr/coercion.h"
#include "exec/expr/function.h"
#include <string.h>

static bool count(invocation *c)
{
    return give(c, (value){.integer = c->result->is_null ? 1 : c->result->integer + 1});
}

static bool type_sum(context *cx, term *call)
{
    const data_type *type = input_type(call, 0);
    if (type->kind == TYPE_INTERVAL) {
        *call = *term_opaque(cx->arena, "adding up intervals", type, call->inputs, call->span);
        return true;
    }
    if (!can_coerce(type, type_of_kind(TYPE_DOUBLE)))
        return refuse_input(cx, call, 0, "a number");
    call->type =
        type->kind == TYPE_DECIMAL
            ? type_decimal(cx->arena, MIN(type->precision + 10, DECIMAL_DIGITS_LIMIT), type->scale)
            : type_of_kind(type_is_integral(type) && !call->function->variant ? TYPE_LONG
                                                                              : TYPE_DOUBLE);
    if (value_form_of(type) != value_form_of(call->type))
        cast_input(cx->arena, call, 0, call->type);
    return true;
}

static bool sum(invocation *c)
{
    value *total = c->result, next = c->arguments[0];
    if (total->is_null)
        return give(c, next);
    switch (value_form_of(c->term->type)) {
    case HELD_REAL:
        total->real += next.real;
        return true;
    case HELD_DECIMAL:
        return __builtin_add_overflow(total->decimal, next.decimal, &next.decimal)
                   ? refuse_overflow(c)
                   : give_exact(c, next.decimal);
    default:
        return !__builtin_add_overflow(total->integer, next.integer, &total->integer) ||
               refuse_overflow(c);
    }
}

static bool extreme(invocation *c)
{
    const data_type *type = c->term->type;
    value *best = c->result, next = c->arguments[0];
    if (!best->is_null && value_compare(type, next, *best) * c->term->function->variant <= 0)
        return true;
    /* Rows that come in order would otherwise each leave a copy behind. */
    if (!best->is_null && value_form_of(type) == HELD_DATA && next.data.length &&
        next.data.length <= best->data.length)
        best->data = (bytes){memcpy((char *)best->data.data, next.data.data, next.data.length),
                             next.data.length};
    else
        *best = value_copy(c->cx->arena, type, next);
    return true;
}

const function aggregate_functions[] = {
    {"count", "x*:l", count, AGGREGATE | COUNTS},
    {"sum", "x:?", sum, AGGREGATE, type_sum},
    {"avg", "x:?", sum, AGGREGATE, type_sum, .variant = true},
    {"mean", "x:?", sum, AGGREGATE, type_sum, .variant = true},
    {"min", "o:c", extreme, AGGREGATE, .variant = -1},
    {"max", "o:c", extreme, AGGREGATE, .variant = 1},
    {0},
};
