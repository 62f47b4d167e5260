/* The generated parser: run with its actions, or stepped through its tables without them. */
#pragma once

#include "grammar/builder.h"

typedef struct {
    enum { ACT_FAIL, ACT_SHIFT, ACT_REDUCE } kind;
    int pop;    /* how many states a reduction takes off the stack */
    int target; /* the state to shift to, or the nonterminal to reduce to */
} automaton_action;

/* Feeds the builder's lexemes to the grammar until its outcome is known. */
void automaton_run(builder *b);

/* The first state is zero. */
automaton_action automaton_act(int state, int terminal);
int automaton_goto(int state, int nonterminal);
/* Whether a state that automaton_goto gave is the end of the parse. */
bool automaton_accepts(int state);
