#include "grammar/readings.h"

#include "grammar/automaton.h"

/* The search gives up after this many steps, which keeps it linear in the statement's length. */
enum { STEPS_PER_LEXEME = 8, SPARE_STEPS = 50000 };
enum { VISITS_PER_LEXEME = 4 };

struct parser_frame {
    const parser_frame *below;
    int state;
    uint64_t hash; /* of the whole stack */
};

/* A place where the alternative has not been tried yet. */
typedef struct choice {
    const struct choice *earlier;
    size_t position;
    const parser_frame *stack;
} choice;

/*
 * Readings that differ in one word, such as NULL as a keyword and as a name, soon have the same
 * stack again. Remembering that it led nowhere keeps their number from doubling with each word.
 */
typedef struct {
    uint64_t *hashes; /* a newer one may push an older one out */
    size_t capacity;
} visits;

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash + value + 1) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 32;
}

static bool is_first_visit(visits *v, size_t position, const parser_frame *stack)
{
    uint64_t hash = mix(stack->hash, position), *slot = &v->hashes[hash % v->capacity];
    TRY(*slot != hash);
    *slot = hash;
    return true;
}

static const parser_frame *push(arena *a, const parser_frame *stack, int state)
{
    return MAKE(a, parser_frame, stack, state, mix(stack->hash, (uint64_t)state));
}

/* The stack after `terminal`, or NULL if it cannot come next. */
static const parser_frame *advance(arena *a, const parser_frame *stack, int terminal)
{
    for (;;) {
        automaton_action action = automaton_act(stack->state, terminal);
        if (action.kind == ACT_SHIFT)
            return push(a, stack, action.target);
        if (action.kind == ACT_FAIL)
            return NULL;
        while (action.pop-- > 0)
            stack = stack->below; /* NOLINT(clang-analyzer-core.NullDereference) */
        int state = automaton_goto(stack->state, action.target);
        if (automaton_accepts(state))
            return stack;
        stack = push(a, stack, state);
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
    size_t capacity = count * VISITS_PER_LEXEME;
    visits seen = {NEW_ARRAY(a, uint64_t, capacity), capacity};
    *furthest = (dead_end){lexemes, stack};

    size_t position = 0, steps_left = count * STEPS_PER_LEXEME + SPARE_STEPS;
    for (; position < count; position++) {
        const lexeme *next = &lexemes[position];
        if (next > furthest->lexeme)
            *furthest = (dead_end){next, stack};
        bool is_new = is_first_visit(&seen, position, stack);
        if (is_new && next->alternative)
            untried = MAKE(a, choice, untried, position, stack);
        stack = is_new ? advance(a, stack, chosen[position] = next->terminal) : NULL;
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
