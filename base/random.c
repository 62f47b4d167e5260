#include "base/random.h"

#include <string.h>
#include <unistd.h>

void random_notice_fork(random_source *source)
{
    pid_t process = getpid();
    if (source->process != process)
        source->left = 0;
    source->process = process;
}

uint64_t random_next(arena *a, random_source *source)
{
    if (!source->left) {
        if (getentropy(source->batch, sizeof source->batch) != 0)
            arena_exhausted(a);
        source->left = COUNT_OF(source->batch);
    }
    return source->batch[--source->left];
}

char *random_uuid(arena *a, random_source *source, const char *prefix)
{
    static const char digits[] = "0123456789abcdef";
    static const char pattern[] = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
    char *text = arena_alloc(a, strlen(prefix) + sizeof pattern);
    char *uuid = memcpy(stpcpy(text, prefix), pattern, sizeof pattern);
    uint64_t bits = 0;
    for (size_t used = 0; *uuid; uuid++) {
        if (*uuid != 'x' && *uuid != 'y')
            continue;
        bits = used++ % 16 ? bits >> 4 : random_next(a, source);
        *uuid = digits[*uuid == 'x' ? bits & 15 : 8 + (bits & 3)];
    }
    return text;
}
