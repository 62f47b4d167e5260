/* Intervals. A value counts months or microseconds, and its type has its first and last unit. */
#pragma once

#include "exec/expr/term.h"

typedef struct {
    const char *name;
    interval_field field; /* in which an interval holds it */
    int64_t size;
} time_unit;

/* In any case, singular or plural; NULL if there is none. */
const time_unit *time_unit_named(const char *name);

static inline bool counts_months(interval_field part)
{
    return part <= INTERVAL_MONTH;
}

/* `text` follows the word INTERVAL. A form that cannot be read gives an opaque term. */
const term *interval_literal(arena *a, const char *text, span where);
void interval_write(buffer *out, const data_type *type, int64_t amount);
/* How many of its last unit it holds. */
int64_t interval_count(const data_type *type, int64_t amount);
