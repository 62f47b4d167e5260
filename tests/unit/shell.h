/* Running the command as a user does: from a shell, in a folder of its own. */
#pragma once

#include "tests/unit/support.h"

/*
 * Moves to an empty folder, puts the command on the PATH, and makes `warehouse` in that folder its
 * warehouse. Returns the folder as the command will see it, without links.
 */
const char *enter_scratch_folder(void);

/* Standard output and error together, and then the exit status unless it is zero. */
const char *output_of(const char *command);

typedef struct {
    unsigned megabytes, cpu_seconds;
} caps;

/*
 * The same, with each process under the caps. Under ASan, which reserves terabytes of addresses
 * and is slow, memory has no cap and time has a longer one.
 */
const char *capped_output_of(caps most, const char *command);

/* What differs from run to run becomes a word: UUID, TIME, MILLIS or DELTADDL-VERSION. */
const char *with_stable_words(const char *text);
