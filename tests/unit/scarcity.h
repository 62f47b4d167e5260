/* Allocations that fail on demand: those of arenas, of the C library and of every other library. */
#pragma once

#include <stdbool.h>

/* While this is on, arenas keep no room in hand, and call malloc for each allocation. */
void allocate_singly(bool is_on);

/* Makes the Nth allocation from now on fail, counting from 0, on whichever thread. */
void fail_allocation(long nth);
/* Ends that, and says whether the allocation was reached. */
bool stop_failing(void);

/* Calls `observer` before each allocation, on the thread that makes it. NULL ends that. */
void observe_allocations(void (*observer)(void));

/* The pieces of memory that have been allocated and not yet freed. */
long live_allocations(void);
