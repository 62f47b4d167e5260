#include "exec/expr/dates.h"

#include <stdlib.h>
#include <time.h>

#include "base/calendar.h"
#include "base/text.h"
#include "exec/expr/cast.h"
#include "exec/expr/coercion.h"

/* An interval with less than whole days in it turns a date into a timestamp. */
static const data_type time_interval = {TYPE_INTERVAL, .precision = 1};

static const struct {
    const char *names;
    int64_t months, micros;
} units[] = {
    {"year years yyyy yy", 12},
    {"quarter quarters", 3},
    {"month months mon mm", 1},
    {"week weeks", 0, 7 * MICROS_PER_DAY},
    {"day days dd", 0, MICROS_PER_DAY},
    {"hour hours", 0, 3600 * MICROS_PER_SECOND},
    {"minute minutes", 0, 60 * MICROS_PER_SECOND},
    {"second seconds", 0, MICROS_PER_SECOND},
    {"millisecond milliseconds", 0, 1000},
    {"microsecond microseconds", 0, 1},
};

static value unit_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (name_among(name, units[i].names))
            return (value){.months = units[i].months, .micros = units[i].micros};
    return NULL_VALUE;
}

const term *interval_literal(arena *a, const char *text, span where)
{
    list words = {0};
    for (size_t length; *(text += strspn(text, "'\" \t\n")); text += length)
        list_push(a, &words, text_slice(a, text, length = strcspn(text, "'\" \t\n")));
    value total = {.months = 0, .micros = 0, .is_null = words.count % 2};
    bool has_time = false;
    for (size_t i = 0; i < words.count && !total.is_null; i += 2) {
        value unit = unit_named(words.items[i + 1]);
        int64_t amount = 0;
        total.is_null = unit.is_null || !text_to_integer(words.items[i], &amount) ||
                        llabs(amount) > INT32_MAX ||
                        __builtin_mul_overflow(amount, unit.micros, &unit.micros) ||
                        __builtin_add_overflow(total.micros, unit.micros, &total.micros) ||
                        total.micros == INT64_MIN;
        total.months += total.is_null ? 0 : amount * unit.months;
        has_time |= unit_named(words.items[i + 1]).micros % MICROS_PER_DAY != 0;
    }
    if (total.is_null)
        return term_opaque(a, "this form of interval", NULL, (list){0}, where);
    return term_literal(a, has_time ? &time_interval : type_of_kind(TYPE_INTERVAL), total);
}

static struct tm civil(int64_t micros)
{
    time_t seconds = floor_divide(micros, MICROS_PER_SECOND);
    struct tm parts;
    gmtime_r(&seconds, &parts);
    return parts;
}

static int64_t day_of(int64_t year, int64_t month_from_zero, int day)
{
    return timegm(&(struct tm){.tm_year = (int)(year - 1900 + month_from_zero / 12),
                               .tm_mon = (int)(month_from_zero % 12),
                               .tm_mday = day}) /
           86400;
}

/* Wide enough for any date. */
static int128 micros_of(const invocation *c, size_t index)
{
    return (int128)c->arguments[index].integer *
           (input_type(c->term, index)->kind == TYPE_DATE ? MICROS_PER_DAY : 1);
}

static bool give_moment(invocation *c, int128 micros)
{
    if (!integer_fits(micros, TYPE_LONG))
        return refuse_overflow(c);
    return give_integer(
        c, floor_divide((int64_t)micros, c->term->type->kind == TYPE_DATE ? MICROS_PER_DAY : 1));
}

/* The 31st of January and a month make the last day of February. */
static int128 plus_months(int128 micros, int64_t months)
{
    if (!months)
        return micros;
    struct tm parts = civil((int64_t)micros);
    int64_t year = parts.tm_year + 1900, month = parts.tm_mon + months;
    int64_t day = MIN(day_of(year, month, parts.tm_mday), day_of(year, month + 1, 0));
    return micros + (int128)(day - floor_divide((int64_t)micros, MICROS_PER_DAY)) * MICROS_PER_DAY;
}

bool type_date_arithmetic(context *cx, term *call)
{
    arena *a = cx->arena;
    int operation = call->function->variant;
    if (operation == '+' && !type_is_datetime(input_type(call, 0)) &&
        type_is_datetime(input_type(call, 1)))
        call->inputs = list_plus(a, list_of(a, term_input(call, 1)), term_input(call, 0));
    const data_type *left = input_type(call, 0), *right = input_type(call, 1);
    if (!type_is_datetime(left) || right->kind == TYPE_STRING || right->kind == TYPE_VOID)
        *call = *term_opaque(a, "this arithmetic on dates or intervals", NULL, call->inputs,
                             call->span);
    else if (operation == '-' && type_is_datetime(right))
        call->type = left->kind == TYPE_DATE && right->kind == TYPE_DATE
                         ? type_of_kind(TYPE_INTERVAL)
                         : &time_interval;
    else if (strchr("+-", operation) && right->kind == TYPE_INTERVAL)
        call->type =
            left->kind == TYPE_DATE && right->precision ? type_of_kind(TYPE_TIMESTAMP) : left;
    else if (strchr("+-", operation) && left->kind == TYPE_DATE && type_is_integral(right))
        call->type = left;
    else
        return refuse_input(cx, call, 1, "an interval");
    return true;
}

bool date_arithmetic(invocation *c)
{
    int sign = c->term->function->variant == '-' ? -1 : 1;
    value step = c->arguments[1];
    if (c->term->type->kind == TYPE_INTERVAL) {
        int128 between = micros_of(c, 0) - micros_of(c, 1);
        return integer_fits(between, TYPE_LONG)
                   ? give(c, (value){.months = 0, .micros = (int64_t)between})
                   : refuse_overflow(c);
    }
    if (input_type(c->term, 1)->kind != TYPE_INTERVAL)
        return give_moment(c, micros_of(c, 0) + sign * (int128)step.integer * MICROS_PER_DAY);
    return give_moment(c, plus_months(micros_of(c, 0), sign * step.months) +
                              (int128)sign * step.micros);
}

static bool now(invocation *c)
{
    return give_moment(c, c->row->now_micros);
}

static bool type_local(context *cx, term *call)
{
    (void)cx;
    call->type = type_of_kind(TYPE_TIMESTAMP_NTZ);
    return true;
}

enum { YEAR, QUARTER, MONTH, DAY, HOUR, MINUTE, SECOND, DAY_OF_WEEK, WEEKDAY, DAY_OF_YEAR, WEEK };

static bool part_of(invocation *c)
{
    struct tm t = civil((int64_t)micros_of(c, 0));
    char week[4] = "";
    if (c->term->function->variant == WEEK)
        (void)strftime(week, sizeof week, "%V", &t);
    const int64_t parts[] = {t.tm_year + 1900,
                             t.tm_mon / 3 + 1,
                             t.tm_mon + 1,
                             t.tm_mday,
                             t.tm_hour,
                             t.tm_min,
                             t.tm_sec,
                             t.tm_wday + 1,
                             (t.tm_wday + 6) % 7,
                             t.tm_yday + 1,
                             strtol(week, NULL, 10)};
    return give_integer(c, parts[c->term->function->variant]);
}

static bool add_months(invocation *c)
{
    return give_moment(c, plus_months(micros_of(c, 0), c->arguments[1].integer));
}

static bool days_between(invocation *c)
{
    return give_exact(c, c->arguments[0].integer - c->arguments[1].integer);
}

static bool last_day(invocation *c)
{
    struct tm t = civil((int64_t)micros_of(c, 0));
    return give_integer(c, day_of(t.tm_year + 1900, t.tm_mon + 1, 0));
}

static bool make_date(invocation *c)
{
    int64_t year = c->arguments[0].integer, month = c->arguments[1].integer,
            day = c->arguments[2].integer;
    if (llabs(year) > 200000 || month < 1 || month > 12 || day < 1 ||
        day > day_of(year, month, 1) - day_of(year, month - 1, 1))
        return fail(c->cx, "DATETIME_FIELD_OUT_OF_BOUNDS", "there is no date %lld-%lld-%lld",
                    (long long)year, (long long)month, (long long)day);
    return give_integer(c, day_of(year, month - 1, (int)day));
}

/* The variant is the position of the argument that is cut. */
static bool truncate_time(invocation *c)
{
    size_t which = (size_t)c->term->function->variant;
    value unit = unit_named(value_as_text(c->cx->arena, c->arguments[1 - which]));
    int64_t micros = (int64_t)micros_of(c, which);
    if (unit.is_null ||
        (c->term->type->kind == TYPE_DATE && !unit.months && unit.micros <= MICROS_PER_DAY))
        return give(c, NULL_VALUE);
    struct tm t = civil(micros);
    if (unit.months)
        return give_moment(c,
                           (int128)day_of(t.tm_year + 1900, t.tm_mon - t.tm_mon % unit.months, 1) *
                               MICROS_PER_DAY);
    if (unit.micros > MICROS_PER_DAY)
        return give_moment(c, (int128)(floor_divide(micros, MICROS_PER_DAY) - (t.tm_wday + 6) % 7) *
                                  MICROS_PER_DAY);
    return give_moment(c, (int128)floor_divide(micros, unit.micros) * unit.micros);
}

/* For these two the variant is the unit, in microseconds. */
static bool to_count(invocation *c)
{
    return give_integer(c, floor_divide(c->arguments[0].integer, c->term->function->variant));
}

static bool from_count(invocation *c)
{
    return give_moment(c, (int128)c->arguments[0].integer * c->term->function->variant);
}

/* The parts of a pattern such as 'yyyy-MM-dd HH:mm:ss.SSS' that are numbers. */
static const char PATTERN_LETTERS[] = "yMdHmsS";

typedef struct {
    int part; /* a position in PATTERN_LETTERS; or -1 for `text`, which stands for itself */
    bytes text;
} pattern_step;

static bool next_step(const invocation *c, const char **pattern, pattern_step *step)
{
    const char *at = *pattern, *letter = strchr(PATTERN_LETTERS, *at);
    *step = (pattern_step){letter ? (int)(letter - PATTERN_LETTERS) : -1, {at, 1}};
    while (letter && at[step->text.length] == *at)
        step->text.length++;
    if (*at == '\'')
        step->text = (bytes){at + 1, strcspn(at + 1, "'")};
    *pattern = step->text.data + step->text.length;
    *pattern += *at == '\'' && **pattern;
    bool is_number = letter && (*at == 'y' ? step->text.length == 4
                                           : step->text.length <= (*at == 'S' ? 6U : 2U));
    return is_number || !(is_letter(*at) || strchr("[]{}#", *at)) ||
           fail(c->cx, "NOT_EXECUTABLE_HERE", "not supported here: %.*s in a pattern for dates",
                (int)step->text.length, at);
}

static bool format_time(invocation *c)
{
    int64_t micros = (int64_t)((int128)c->arguments[0].integer * c->term->function->variant);
    struct tm t = civil(micros);
    int64_t fraction = micros - floor_divide(micros, MICROS_PER_SECOND) * MICROS_PER_SECOND;
    const int64_t parts[] = {t.tm_year + 1900, t.tm_mon + 1, t.tm_mday, t.tm_hour,
                             t.tm_min,         t.tm_sec,     fraction};
    const char *pattern =
        c->count > 1 ? value_as_text(c->cx->arena, c->arguments[1]) : "yyyy-MM-dd HH:mm:ss";
    buffer out = {.arena = c->cx->arena};
    for (pattern_step step; *pattern;) {
        TRY(next_step(c, &pattern, &step));
        int width = (int)step.text.length;
        if (step.part < 0)
            buffer_append(&out, step.text.data, step.text.length);
        else
            buffer_format(
                &out, "%0*lld", width,
                (long long)(parts[step.part] / (step.part == 6 ? power_of_ten(6 - width) : 1)));
    }
    return give(c, (value){.data = buffer_bytes(&out)});
}

static bool take_step(const char **text, pattern_step step, int *parts)
{
    size_t width = step.text.length, digits = 0;
    if (step.part < 0)
        return strncmp(*text, step.text.data, width) == 0 && (*text += width);
    for (parts[step.part] = 0; digits < MAX(width, step.part == 6 ? 1U : 2U) && is_digit(**text);
         digits++)
        parts[step.part] = parts[step.part] * 10 + *(*text)++ - '0';
    parts[step.part] *= step.part == 6 ? (int)power_of_ten(6 - (int)digits) : 1;
    return digits >= (step.part == 6 ? 1 : width);
}

/* Rewrites the text in the standard form, so that a cast can judge it. */
static bool parse_time(invocation *c)
{
    arena *a = c->cx->arena;
    const data_type *type = input_type(c->term, 0);
    if (c->count == 1 || type->kind != TYPE_STRING)
        return value_cast(c->cx, type, c->term->type, c->arguments[0], c->result);
    const char *whole = value_as_text(a, c->arguments[0]), *text = whole,
               *pattern = value_as_text(a, c->arguments[1]);
    int p[] = {1970, 1, 1, 0, 0, 0, 0};
    bool matches = true;
    for (pattern_step step; *pattern && matches; matches = take_step(&text, step, p))
        TRY(next_step(c, &pattern, &step));
    const char *standard =
        text_format(a, "%04d-%d-%d %d:%d:%d.%06d", p[0], p[1], p[2], p[3], p[4], p[5], p[6]);
    return (matches && !*text &&
            value_cast(c->cx, type, c->term->type, value_of_text(standard), c->result)) ||
           fail(c->cx, "CANNOT_PARSE_TIMESTAMP", "'%.100s' does not fit the pattern '%s'", whole,
                value_as_text(a, c->arguments[1]));
}

static bool type_parsed(context *cx, term *call)
{
    if (call->inputs.count == 2 && type_is_numeric(input_type(call, 0)))
        cast_input(cx->arena, call, 0, type_of_kind(TYPE_STRING));
    return can_cast(input_type(call, 0), call->type) || refuse_input(cx, call, 0, "a string");
}

static bool type_unix_timestamp(context *cx, term *call)
{
    if (call->inputs.count != 1 || !type_is_datetime(input_type(call, 0)))
        *call = *term_opaque(cx->arena, "unix_timestamp of anything but a date or a timestamp",
                             call->type, call->inputs, call->span);
    else
        cast_input(cx->arena, call, 0, type_of_kind(TYPE_TIMESTAMP));
    return true;
}

const function date_functions[] = {
    {"current_timestamp", ":t", now, OF_SESSION},
    {"now", ":t", now, OF_SESSION},
    {"getdate", ":t", now, OF_SESSION},
    {"localtimestamp", ":?", now, OF_SESSION, type_local},
    {"current_date", ":D", now, OF_SESSION},
    {"curdate", ":D", now, OF_SESSION},
    {"year", "D:i", part_of, .variant = YEAR},
    {"quarter", "D:i", part_of, .variant = QUARTER},
    {"month", "D:i", part_of, .variant = MONTH},
    {"day", "D:i", part_of, .variant = DAY},
    {"dayofmonth", "D:i", part_of, .variant = DAY},
    {"dayofweek", "D:i", part_of, .variant = DAY_OF_WEEK},
    {"weekday", "D:i", part_of, .variant = WEEKDAY},
    {"dayofyear", "D:i", part_of, .variant = DAY_OF_YEAR},
    {"weekofyear", "D:i", part_of, .variant = WEEK},
    {"hour", "t:i", part_of, .variant = HOUR},
    {"minute", "t:i", part_of, .variant = MINUTE},
    {"second", "t:i", part_of, .variant = SECOND},
    {"date_add", "Di:D", date_arithmetic, .variant = '+'},
    {"dateadd", "Di:D", date_arithmetic, .variant = '+'},
    {"date_sub", "Di:D", date_arithmetic, .variant = '-'},
    {"add_months", "Di:D", add_months},
    {"datediff", "DD:i", days_between},
    {"date_diff", "DD:i", days_between},
    {"last_day", "D:D", last_day},
    {"make_date", "iii:D", make_date},
    {"trunc", "Ds:D", truncate_time, .variant = 0},
    {"date_trunc", "st:t", truncate_time, .variant = 1},
    {"to_date", "x|s:D", parse_time, 0, type_parsed},
    {"to_timestamp", "x|s:t", parse_time, 0, type_parsed},
    {"date_format", "ts:s", format_time, .variant = 1},
    {"from_unixtime", "l|s:s", format_time, .variant = MICROS_PER_SECOND},
    {"unix_timestamp", "|xs:l", to_count, 0, type_unix_timestamp, MICROS_PER_SECOND},
    {"unix_date", "D:i", to_count, .variant = 1},
    {"unix_seconds", "t:l", to_count, .variant = MICROS_PER_SECOND},
    {"unix_millis", "t:l", to_count, .variant = 1000},
    {"unix_micros", "t:l", to_count, .variant = 1},
    {"date_from_unix_date", "i:D", to_count, .variant = 1},
    {"timestamp_millis", "w:t", from_count, .variant = 1000},
    {"timestamp_micros", "w:t", from_count, .variant = 1},
    {"timestamp_seconds", "n:t", parse_time},
    {"from_utc_timestamp", "ts:t"},
    {"to_utc_timestamp", "ts:t"},
    {"months_between", "tt|b:d"},
    {"dayname", "D:s"},
    {"monthname", "D:s"},
    {"current_timezone", ":s", NULL, OF_SESSION},
    {0},
};
