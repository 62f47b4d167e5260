/*
 * What nearly every function needs: memory for its results, and a place to say why it failed.
 *
 * A function that takes a context fails by filling in the diagnostic and returning false or NULL.
 * Messages start in lower case and name the cause. Hints are sentences that say what to do.
 */
#pragma once

#include "base/arena.h"
#include "base/random.h"

/* Byte offsets into a script. A span whose end is zero is absent. */
typedef struct {
    uint32_t start, end;
} span;

typedef struct {
    const char *code; /* Spark's or Delta's error class where they have one */
    const char *message;
    const char *hint;
    const char *subject; /* the name at fault, for a caller that can give better advice */
    span span;
} diagnostic;

typedef struct {
    arena *arena;
    diagnostic *error;
    random_source *random;
} context;

/* The same context with short-lived memory. A diagnostic may point into it: free it on success. */
context context_scratch(const context *cx);

void report(context *cx, span where, const char *code, const char *format, ...) PRINTF_LIKE(4);
void report_hint(context *cx, const char *format, ...) PRINTF_LIKE(2);
void report_span(context *cx, span where);

/* Each of these is false, so that `return fail(...) || hint(...)` reports and fails. */
#define fail(cx, ...) (report(cx, (span){0}, __VA_ARGS__), false)
#define fail_at(cx, where, ...) (report(cx, where, __VA_ARGS__), false)
#define hint(cx, ...) (report_hint(cx, __VA_ARGS__), false)
#define about(cx, name) ((cx)->error->subject = (name), false)
/* Gives a failure the class that Spark has for it in this place. */
#define recode(cx, class) ((cx)->error->code = (class), false)
/* Gives a failure that has no place yet the place `where`. */
#define blame(cx, where) (report_span(cx, where), false)

/* `return` for the above, in a function that returns a pointer. */
#define NULL_AFTER(failure) ((void)(failure), NULL)

bool failed_with(const context *cx, const char *code);

static inline span span_over(span first, span last)
{
    return (span){first.start, last.end};
}
