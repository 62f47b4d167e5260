/* Comparisons, three-valued logic, and choosing between values. */
#include "exec/expr/coercion.h"
#include "exec/expr/function.h"

enum { LESS = 1, EQUAL = 2, GREATER = 4 };

static int order_of(const invocation *c, value left, value right)
{
    int order = value_compare(input_type(c->term, 0), left, right);
    return order < 0 ? LESS : order > 0 ? GREATER : EQUAL;
}

static bool compare(invocation *c)
{
    return give_integer(
        c, (order_of(c, c->arguments[0], c->arguments[1]) & c->term->function->variant) != 0);
}

static bool is_in(invocation *c)
{
    bool saw_null = false;
    for (size_t i = 1; i < c->count; i++) {
        saw_null |= c->arguments[0].is_null || c->arguments[i].is_null;
        if (!c->arguments[0].is_null && order_of(c, c->arguments[0], c->arguments[i]) == EQUAL)
            return give_integer(c, true);
    }
    return give(c, (value){.integer = false, .is_null = saw_null});
}

static bool extreme(invocation *c)
{
    value best = NULL_VALUE;
    for (size_t i = 0; i < c->count; i++)
        if (best.is_null || (!c->arguments[i].is_null &&
                             order_of(c, c->arguments[i], best) == c->term->function->variant))
            best = c->arguments[i];
    return give(c, best);
}

static bool evaluate_input(const invocation *c, size_t index, value *out)
{
    return term_evaluate(c->row, term_input(c->term, index), out);
}

/* The variant is the value that decides: false for AND, true for OR. */
static bool connect(invocation *c)
{
    bool decisive = c->term->function->variant, saw_null = false;
    for (size_t i = 0; i < c->count; i++) {
        TRY(evaluate_input(c, i, c->result));
        if (!c->result->is_null && c->result->integer == decisive)
            return true;
        saw_null |= c->result->is_null;
    }
    return give(c, (value){.integer = !decisive, .is_null = saw_null});
}

static bool negate(invocation *c)
{
    return give_integer(c, !c->arguments[0].integer);
}

static bool is_null(invocation *c)
{
    return give_integer(c, c->arguments[0].is_null == c->term->function->variant);
}

static bool is_truth(invocation *c)
{
    return give_integer(c, !c->arguments[0].is_null &&
                               c->arguments[0].integer == c->term->function->variant);
}

static bool coalesce(invocation *c)
{
    *c->result = NULL_VALUE;
    for (size_t i = 0; i < c->count && c->result->is_null; i++)
        TRY(evaluate_input(c, i, c->result));
    return true;
}

static bool null_if(invocation *c)
{
    return give(c, order_of(c, c->arguments[0], c->arguments[1]) == EQUAL ? NULL_VALUE
                                                                          : c->arguments[0]);
}

static bool nvl2(invocation *c)
{
    return evaluate_input(c, 0, c->result) &&
           evaluate_input(c, c->result->is_null ? 2 : 1, c->result);
}

/* Conditions and results in turn, and last the result for when no condition holds. */
static bool choose(invocation *c)
{
    for (size_t i = 0; i + 1 < c->count; i += 2) {
        TRY(evaluate_input(c, i, c->result));
        if (!c->result->is_null && c->result->integer)
            return evaluate_input(c, i + 1, c->result);
    }
    return evaluate_input(c, c->count - 1, c->result);
}

static bool type_choice(context *cx, term *call)
{
    for (size_t i = 0; i + 1 < call->inputs.count; i += 2)
        if (input_type(call, i)->kind > TYPE_BOOLEAN)
            return refuse_input(cx, call, i, "a boolean");
    return (call->type = unify_inputs(cx, call, 1, 2, true)) != NULL;
}

const function logic_functions[] = {
    {"=", "oo:b", compare, COMMUTES, .variant = EQUAL},
    {"<>", "oo:b", compare, COMMUTES, .variant = LESS | GREATER},
    {"<", "oo:b", compare, .variant = LESS},
    {"<=", "oo:b", compare, .variant = LESS | EQUAL},
    {">", "oo:b", compare, .variant = GREATER},
    {">=", "oo:b", compare, .variant = GREATER | EQUAL},
    {"<=>", "oo:b", compare, TAKES_NULL | COMMUTES, .variant = EQUAL},
    {"equal_null", "oo:b", compare, TAKES_NULL, .variant = EQUAL},
    {"is distinct from", "oo:b", compare, TAKES_NULL, .variant = LESS | GREATER},
    {"in", "oo*:b", is_in, TAKES_NULL},
    {"and", "bb:b", connect, LAZY | COMMUTES, .variant = false},
    {"or", "bb:b", connect, LAZY | COMMUTES, .variant = true},
    {"not", "b:b", negate},
    {"is null", "x:b", is_null, TAKES_NULL, .variant = true},
    {"isnull", "x:b", is_null, TAKES_NULL, .variant = true},
    {"isnotnull", "x:b", is_null, TAKES_NULL, .variant = false},
    {"is true", "b:b", is_truth, TAKES_NULL, .variant = true},
    {"is false", "b:b", is_truth, TAKES_NULL, .variant = false},
    {"case", "xxx*:?", choose, LAZY, type_choice},
    {"if", "bcc:c", choose, LAZY},
    {"iff", "bcc:c", choose, LAZY},
    {"coalesce", "c*:c", coalesce, LAZY},
    {"ifnull", "cc:c", coalesce, LAZY},
    {"nvl", "cc:c", coalesce, LAZY},
    {"nvl2", "xcc:c", nvl2, LAZY},
    {"nullif", "oo:c", null_if, TAKES_NULL},
    {"greatest", "oo*:c", extreme, TAKES_NULL, .variant = GREATER},
    {"least", "oo*:c", extreme, TAKES_NULL, .variant = LESS},
    {0},
};
