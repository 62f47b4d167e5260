/* Deleting the files that no version within the retention period needs. */
#pragma once

#include "exec/core/plan.h"

typedef struct {
    int64_t retention_millis; /* negative for the table's own */
    bool only_lists;
    bool only_from_log; /* leaves untracked files alone */
} vacuum_request;

MUST_CHECK bool plan_vacuuming(plan *p, object *table, vacuum_request request);
