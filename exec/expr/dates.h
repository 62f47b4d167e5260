/* What arithmetic and literals need to know about time. The session's time zone is UTC. */
#pragma once

#include "exec/expr/function.h"

/* For +, -, * and /, where an operand is a date, a timestamp or an interval. */
MUST_CHECK bool type_date_arithmetic(context *cx, term *call);
MUST_CHECK bool date_arithmetic(invocation *c);

/* `text` follows the word INTERVAL. A form that cannot be read gives an opaque term. */
const term *interval_literal(arena *a, const char *text, span where);
