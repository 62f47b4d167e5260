#include "grammar/readings.h"

#include "grammar/automaton.h"

/* The search gives up after this many steps, which keeps it linear in the statement's length. */
enum { STEPS_PER_LEXEME = 4, SPARE_STEPS = 50000 };

struct parser_frame {
    const parser_frame *below;
    int state;
};

/* A place where the alternative has not been tried yet. */
typedef struct choice {
    const struct choice *earlier;
    size_t position;
    const parser_frame *stack;
} choice;

/* The stack after `terminal`, or NULL if it cannot come next. */
static const parser_frame *advance(arena *a, const parser_frame *stack, int terminal)
{
    for (;;) {
        automaton_action action = automaton_act(stack->state, terminal);
        if (action.kind == ACT_SHIFT)
            return MAKE(a, parser_frame, stack, action.target);
        if (action.kind == ACT_FAIL)
            return NULL;
        while (action.pop-- > 0)
            stack = stack->below; /* NOLINT(clang-analyzer-core.NullDereference) */
        int state = automaton_goto(stack->state, action.target);
        if (automaton_accepts(state))
            return stack;
        stack = MAKE(a, parser_frame, stack, state);
    }
}

bool reading_could_take(arena *a, const dead_end *end, int terminal)
{
    return advance(a, end->stack, terminal) != NULL;
}

bool reading_settle(arena *a, lexeme *lexemes, dead_end *furthest)
{
    size_t count = 1;
    while (lexemes[count - 1].terminal)
        count++;
    uint16_t *chosen = NEW_ARRAY(a, uint16_t, count);
    const parser_frame *stack = NEW(a, parser_frame);
    const choice *untried = NULL;
    *furthest = (dead_end){lexemes, stack};

    size_t position = 0, steps_left = count * STEPS_PER_LEXEME + SPARE_STEPS;
    for (; position < count; position++) {
        const lexeme *next = &lexemes[position];
        if (next > furthest->lexeme)
            *furthest = (dead_end){next, stack};
        if (next->alternative)
            untried = MAKE(a, choice, untried, position, stack);
        stack = advance(a, stack, chosen[position] = next->terminal);
        for (; !stack; untried = untried->earlier) {
            TRY(untried);
            position = untried->position;
            stack = advance(a, untried->stack, chosen[position] = lexemes[position].alternative);
        }
        TRY(steps_left-- > 0);
    }
    for (size_t i = 0; i < count; i++) {
        lexemes[i].terminal = chosen[i];
        lexemes[i].alternative = 0;
    }
    return true;
}
