/* A store that stands in front of the local one, and fails its Nth operation. */
#pragma once

#include "deltaddl.h"

typedef enum {
    CRASH_BEFORE,
    CRASH_AFTER,
    LOST_REPLY,  /* the operation succeeds, and reports a failure */
    SHORT_WRITE, /* half of the content is written, and then the process ends */
    FULL_DISK,   /* this write fails, and so does every later one */
    FAILED_READ, /* the only fault that counts the operations which change nothing */
    FAULT_KINDS,
} fault_kind;

/* Runs `work` on `db` in a child process. False if it had fewer operations than `nth`, from 0. */
bool run_with_fault(fault_kind kind, int nth, void (*work)(void));

/* Calls `rival` once, just before the Nth write of `db`. */
void interleave(int nth, void (*rival)(void));
bool rival_has_run(void);
