/* Explaining a statement that has no reading. */
#pragma once

#include "grammar/readings.h"

void report_syntax_error(context *cx, const char *text, const lexeme *first, const dead_end *end);
