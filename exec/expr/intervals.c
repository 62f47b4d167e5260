#include "exec/expr/intervals.h"

#include <stdlib.h>

#include "base/calendar.h"
#include "base/text.h"
#include "exec/expr/cast.h"

/* The fields come first, each at its own position. */
static const time_unit units[] = {
    [INTERVAL_YEAR] = {"year", INTERVAL_YEAR, 12},
    {"month", INTERVAL_MONTH, 1},
    {"day", INTERVAL_DAY, MICROS_PER_DAY},
    {"hour", INTERVAL_HOUR, 3600 * MICROS_PER_SECOND},
    {"minute", INTERVAL_MINUTE, 60 * MICROS_PER_SECOND},
    {"second", INTERVAL_SECOND, MICROS_PER_SECOND},
    {"quarter", INTERVAL_MONTH, 3},
    {"week", INTERVAL_DAY, 7 * MICROS_PER_DAY},
    {"millisecond", INTERVAL_SECOND, 1000},
    {"microsecond", INTERVAL_SECOND, 1},
};

/* What stands before a field in '1-2' or '1 02:03:04'. */
static const char separators[] = {[INTERVAL_MONTH] = '-',
                                  [INTERVAL_HOUR] = ' ',
                                  [INTERVAL_MINUTE] = ':',
                                  [INTERVAL_SECOND] = ':'};

const time_unit *time_unit_named(const char *name)
{
    for (const time_unit *unit = units + INTERVAL_YEAR; unit < units + COUNT_OF(units); unit++) {
        const char *rest = name_after(name, unit->name);
        if (rest && (!*rest || name_equal(rest, "s")))
            return unit;
    }
    return NULL;
}

typedef struct {
    data_type type;
    int128 amount;
} interval_sum;

static bool add_amount(interval_sum *sum, const char *number, const time_unit *unit, int sign)
{
    decimal_reading read;
    int128 amount;
    TRY(unit && decimal_parse(number, &read) && read.scale >= 0 &&
        read.scale <= (unit == &units[INTERVAL_SECOND] ? 6 : 0) &&
        decimal_multiply_divide(read.unscaled, unit->size, power_of_ten(read.scale), &amount));
    data_type *type = &sum->type;
    type->first = type->first ? MIN(type->first, unit->field) : unit->field;
    type->last = MAX(type->last, unit->field);
    sum->amount += sign * amount;
    return counts_months(type->first) == counts_months(type->last) &&
           integer_fits(sum->amount, counts_months(type->first) ? TYPE_INTEGER : TYPE_LONG);
}

/* As in '1 02:03' DAY TO MINUTE. */
static bool add_fields(arena *a, interval_sum *sum, const char *text, const time_unit *first,
                       const time_unit *last, int sign)
{
    TRY(first && last && first < last && last <= &units[INTERVAL_SECOND]);
    sign *= *text == '-' ? -1 : 1;
    text += *text == '-' || *text == '+';
    for (const time_unit *unit = first; unit <= last; unit++) {
        TRY(unit == first || (*text++ == separators[unit->field] &&
                              strtol(text, NULL, 10) < unit[-1].size / unit->size));
        size_t length = strspn(text, "0123456789.");
        TRY(add_amount(sum, text_slice(a, text, length), unit, sign));
        text += length;
    }
    return !*text;
}

static bool add_words(arena *a, interval_sum *sum, char *const *words, size_t count)
{
    while (count) {
        int sign = text_equal(*words, "-") ? -1 : 1;
        size_t at = sign < 0 || text_equal(*words, "+");
        if (count >= at + 4 && name_equal(words[count - 2], "TO"))
            return add_fields(
                a, sum, text_join(a, (list){(void **)words + at, (uint32_t)(count - at - 3)}, " "),
                time_unit_named(words[count - 3]), time_unit_named(words[count - 1]), sign);
        TRY(count >= at + 2 && add_amount(sum, words[at], time_unit_named(words[at + 1]), sign));
        words += at + 2;
        count -= at + 2;
    }
    return sum->type.first;
}

const term *interval_literal(arena *a, const char *text, span where)
{
    list words = {0};
    for (size_t length; *(text += strspn(text, "'\" \t\n")); text += length)
        list_push(a, &words, text_slice(a, text, length = strcspn(text, "'\" \t\n")));
    interval_sum sum = {{TYPE_INTERVAL}};
    if (!add_words(a, &sum, (char *const *)words.items, words.count))
        return term_opaque(a, "this form of interval", NULL, (list){0}, where);
    return term_new(a, (term){TERM_LITERAL, CLONE(a, &sum.type), where,
                              .literal.integer = (int64_t)sum.amount});
}

void interval_write(buffer *out, const data_type *type, int64_t amount)
{
    buffer_add(out, amount < 0 ? "INTERVAL '-" : "INTERVAL '");
    for (interval_field part = type->first; part <= type->last; part++) {
        buffer_format(out, "%.*s%0*llu", part > type->first, &separators[part],
                      part > INTERVAL_DAY ? 2 : 1, llabs(amount / units[part].size));
        amount %= units[part].size;
    }
    if (amount && type->last == INTERVAL_SECOND)
        buffer_add(out, strchr(timestamp_text(out->arena, llabs(amount)), '.'));
    buffer_format(out, "'%s", text_upper(out->arena, strchr(type_text(out->arena, type), ' ')));
}

int64_t interval_count(const data_type *type, int64_t amount)
{
    return amount / units[type->last].size;
}
