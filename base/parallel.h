/* Independent jobs, on several threads. */
#pragma once

#include "base/context.h"

typedef struct {
    /*
     * Runs on any thread. The memory of `cx` lasts for the job, and that of `lasting` for as long
     * as the arena of parallel_run. A long job should give up once `*stop` is true.
     */
    bool (*run)(context *cx, arena *lasting, size_t index, const _Atomic bool *stop, void *state);
    /* Runs on the calling thread, now and then. It may be NULL, and stops the jobs by failing. */
    bool (*watch)(context *cx, void *state);
    void *state;
    size_t count;
    size_t most_threads; /* with one, no thread is started */
} parallel_jobs;

/* Stops at the first failure, and reports that one. */
MUST_CHECK bool parallel_run(context *cx, parallel_jobs jobs);
size_t parallel_cores(void);
