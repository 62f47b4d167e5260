/* Decimals of up to 38 digits, as whole numbers. Their scale is in their type. */
#pragma once

#include "base/buffer.h"

__extension__ typedef __int128 int128 __attribute__((aligned(8)));

/* `exponent` is from 0 to 38. */
int128 power_of_ten(int exponent);
bool decimal_fits(int128 unscaled, int precision);

/* These round half away from zero, and are false on overflow. */
MUST_CHECK bool decimal_rescale(int128 unscaled, int from_scale, int to_scale, int128 *out);
/* left * right / divisor, exact until the end. */
MUST_CHECK bool decimal_multiply_divide(int128 left, int128 right, int128 divisor, int128 *out);

/*
 * Digits with an optional sign, point and exponent. `exact` is false if digits were cut off, and
 * `rounds_up` says whether the first of those is 5 or more.
 */
typedef struct {
    int128 unscaled;
    int scale, digits;
    bool exact, rounds_up;
} decimal_reading;
MUST_CHECK bool decimal_parse(const char *text, decimal_reading *out);

void decimal_write(buffer *out, int128 unscaled, int scale);
