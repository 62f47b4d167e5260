#include "base/calendar.h"
#include "tests/unit/support.h"

static const struct {
    int64_t micros;
    const char *text;
} moments[] = {
    {0, "1970-01-01 00:00:00"},
    {-1, "1969-12-31 23:59:59.999999"},
    {1709251199120000, "2024-02-29 23:59:59.12"},
    {-62135596800000000, "0001-01-01 00:00:00"},
    {253402300800000000, "+10000-01-01 00:00:00"},
    {INT64_MAX, "+294247-01-10 04:00:54.775807"},
};

TEST_EACH(timestamps_are_written_and_read_back, moments)
{
    int64_t micros, offset;
    ck_assert_str_eq(timestamp_text(a, moments[row].micros), moments[row].text);
    ck_assert(timestamp_parse(moments[row].text, &micros, &offset));
    ck_assert_int_eq(micros, moments[row].micros);
}

TEST(dates_before_the_gregorian_reform_are_proleptic)
{
    ck_assert_str_eq(date_text(a, -141428), "1582-10-14");
}

static const char *const in_utc[][2] = {
    {"2024", "2024-01-01 00:00:00"},
    {" 2023-8-15 0:00:00 ", "2023-08-15 00:00:00"},
    {"2024-01-02T03:04", "2024-01-02 03:04:00"},
    {"2024-01-02T03:04:05.123456789Z", "2024-01-02 03:04:05.123456"},
    {"2024-01-02 03:04:05+05:30", "2024-01-01 21:34:05"},
    {"2024-01-02 03:04:05 UTC-0100", "2024-01-02 04:04:05"},
    {"", NULL},
    {"24-01-01", NULL},
    {"2023-02-29", NULL},
    {"2024-13-01", NULL},
    {"2024-01-01 24:00:00", NULL},
    {"2024-01-01 00:00:00+19", NULL},
    {"2024-01-01x", NULL},
    {"999999-01-01", NULL},
};

TEST_EACH(timestamps_are_read_as_spark_casts_them, in_utc)
{
    int64_t micros, offset;
    bool valid = timestamp_parse(in_utc[row][0], &micros, &offset);
    ck_assert_pstr_eq(valid ? timestamp_text(a, micros - offset) : NULL, in_utc[row][1]);
}
