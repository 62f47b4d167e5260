/* LIKE, and regular expressions. PCRE2, whose syntax is all but Java's, is loaded on first use. */
#pragma once

#include "exec/expr/function.h"

/* The variant says whether to ignore case. */
MUST_CHECK bool like(invocation *c);

/* Gives the call room for its compiled pattern. The variant says whether it returns an array. */
MUST_CHECK bool type_regexp(context *cx, term *call);
MUST_CHECK bool regexp_matches(invocation *c);
MUST_CHECK bool regexp_extract(invocation *c);
MUST_CHECK bool regexp_replace(invocation *c);
MUST_CHECK bool regexp_split(invocation *c);
