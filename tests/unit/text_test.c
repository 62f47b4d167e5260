#include "tests/unit/support.h"

static const struct {
    const char *text;
    bool valid;
    int64_t number;
} integers[] = {
    {"0", true, 0},
    {"+7", true, 7},
    {"9223372036854775807", true, INT64_MAX},
    {"-9223372036854775808", true, INT64_MIN},
    {"9223372036854775808"},
    {""},
    {"-"},
    {" 1"},
    {"1 "},
    {"1.0"},
    {"0x1"},
};

TEST_EACH(integers_are_read_strictly, integers)
{
    int64_t number;
    ck_assert_int_eq(text_to_integer(integers[row].text, &number), integers[row].valid);
    if (integers[row].valid) {
        ck_assert_int_eq(number, integers[row].number);
        ck_assert_str_eq(text_from_integer(a, number), replaced(integers[row].text, "+", ""));
    }
}

static const struct {
    const char *left, *right;
    bool equal;
} names[] = {
    {"Name", "nAME", true}, {"ÉTÉ", "été", true}, {"ΟΔΟΣ", "οδος", true},
    {"ß", "SS", false},     {"a", "ab", false},   {"a" TEXT_NUL, "A" TEXT_NUL, true},
};

TEST_EACH(names_compare_as_in_spark, names)
{
    ck_assert_int_eq(name_equal(names[row].left, names[row].right), names[row].equal);
    ck_assert_int_eq(name_hash(names[row].left) == name_hash(names[row].right), names[row].equal);
}

static const struct {
    const char *text;
    size_t valid_length;
} encodings[] = {
    {"eight byé日😀", 17}, {"ab\xE6\x97", 2},   {"a\x80", 1},
    {TEXT_NUL, 0},        {"\xED\xA0\x80", 0}, {"\xF4\x90\x80\x80", 0},
};

TEST_EACH(invalid_utf8_is_found, encodings)
{
    ck_assert_uint_eq(utf8_valid_length(bytes_of(encodings[row].text)),
                      encodings[row].valid_length);
}

TEST(a_combining_mark_is_a_character)
{
    ck_assert_uint_eq(utf8_characters(bytes_of("a日本e\u0301")), 5);
}

TEST(zero_bytes_survive_as_text)
{
    const char *text = text_from_bytes(a, (bytes){"É\0z", 4});
    ck_assert_str_eq(text_lower(a, text), "é" TEXT_NUL "z");
    ck_assert_str_eq(text_upper(a, text), "É" TEXT_NUL "Z");
}

TEST(splitting_trims_and_keeps_empty_pieces)
{
    ck_assert_str_eq(text_join(a, text_split(a, " a b ,,\tc,", ','), "|"), "a b||c|");
}

TEST(a_word_is_among_others_only_whole)
{
    ck_assert(name_among("drop", "ADD DROP"));
    ck_assert(!name_among("dro", "ADD DROP") && !name_among("adds", "ADD DROP"));
    ck_assert(!name_among("", "ADD DROP"));
}

static const char *const misspellings[][2] = {
    {"langauge", "language"}, {"NAEM", "name"}, {"namess", "names"}, {"x", NULL}, {"salary", NULL},
};

TEST_EACH(only_near_names_are_suggested, misspellings)
{
    ck_assert_pstr_eq(
        text_nearest(misspellings[row][0], text_split(a, "id,name,names,language", ',')),
        misspellings[row][1]);
}

TEST(uuids_are_of_version_four_and_differ)
{
    const char *uuid = random_uuid(a, cx->random, "col-");
    ck_assert_uint_eq(strspn(uuid + 4, "0123456789abcdef-"), 36);
    ck_assert(text_after(uuid, "col-") && uuid[18] == '4' && strchr("89ab", uuid[23]));
    ck_assert_str_ne(uuid, random_uuid(a, cx->random, "col-"));
}
