/* What a query gives back: its rows, or how it would get them. */
#pragma once

#include "exec/core/plan.h"
#include "exec/query/relation.h"

/* The rows are read as they are asked for. */
MUST_CHECK bool plan_result(plan *p, const relation *query);
/* With `analyzes`, the query is run, to count what it reads. */
MUST_CHECK bool plan_explanation(plan *p, const relation *query, bool analyzes);
