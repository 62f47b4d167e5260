#include "base/decimal.h"

#include "base/text.h"

__extension__ typedef unsigned __int128 uint128;

enum { MOST_DIGITS = 38, EXPONENT_LIMIT = 10000 };

int128 power_of_ten(int exponent)
{
    int128 power = 1;
    for (; exponent >= 8; exponent -= 8)
        power *= 100000000;
    for (; exponent > 0; exponent--)
        power *= 10;
    return power;
}

static uint128 magnitude(int128 number)
{
    return number < 0 ? -(uint128)number : (uint128)number;
}

bool decimal_fits(int128 unscaled, int precision)
{
    return magnitude(unscaled) < (uint128)power_of_ten(precision);
}

/* Long multiplication, a bit at a time, that keeps only a quotient and a remainder. */
static bool wide_quotient(uint128 left, uint128 right, uint128 divisor, uint128 *quotient,
                          uint128 *rest)
{
    *quotient = *rest = 0;
    for (int bit = 127; bit >= 0; bit--) {
        TRY(!(*quotient >> 126));
        *quotient = *quotient * 2 + *rest * 2 / divisor;
        *rest = *rest * 2 % divisor;
        if (right >> bit & 1) {
            *quotient += (*rest + left) / divisor;
            *rest = (*rest + left) % divisor;
        }
    }
    return true;
}

bool decimal_multiply_divide(int128 left, int128 right, int128 divisor, int128 *out)
{
    uint128 product, quotient, rest, by = magnitude(divisor);
    if (__builtin_mul_overflow(magnitude(left), magnitude(right), &product)) {
        TRY(wide_quotient(magnitude(left), magnitude(right), by, &quotient, &rest));
    } else {
        quotient = product / by;
        rest = product % by;
    }
    TRY(quotient < (uint128)power_of_ten(MOST_DIGITS));
    quotient += rest >= by - rest;
    *out = ((left < 0) != (right < 0)) != (divisor < 0) ? -(int128)quotient : (int128)quotient;
    return true;
}

bool decimal_rescale(int128 unscaled, int from_scale, int to_scale, int128 *out)
{
    int change = to_scale - from_scale;
    *out = change ? 0 : unscaled;
    if (!change || !unscaled || change < -MOST_DIGITS)
        return true;
    return change <= MOST_DIGITS &&
           decimal_multiply_divide(unscaled, power_of_ten(change), power_of_ten(-change), out);
}

bool decimal_parse(const char *text, decimal_reading *out)
{
    *out = (decimal_reading){.exact = true};
    bool negative = *text == '-', after_point = false, any = false;
    for (text += negative || *text == '+'; is_digit(*text) || (*text == '.' && !after_point);
         text++) {
        after_point |= *text == '.';
        if (*text == '.')
            continue;
        any = true;
        if (out->digits < MOST_DIGITS) {
            out->unscaled = out->unscaled * 10 + (*text - '0');
            out->digits += out->unscaled != 0;
            out->scale += after_point;
        } else {
            out->rounds_up |= out->exact && *text >= '5';
            out->exact = false;
            out->scale -= !after_point;
        }
    }
    int64_t exponent = 0;
    TRY(any && (!*text || (ascii_lower(*text) == 'e' && text_to_integer(text + 1, &exponent))));
    out->scale -= (int)MIN(MAX(exponent, -EXPONENT_LIMIT), EXPONENT_LIMIT);
    out->unscaled *= negative ? -1 : 1;
    return true;
}

void decimal_write(buffer *out, int128 unscaled, int scale)
{
    char digits[MOST_DIGITS + 4], *end = digits + sizeof digits, *at = end;
    uint128 rest = magnitude(unscaled);
    for (int place = 0; rest || place <= scale; place++, rest /= 10) {
        if (scale && place == scale)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    buffer_add(out, unscaled < 0 ? "-" : "");
    buffer_append(out, at, (size_t)(end - at));
}
