#include "tests/unit/support.h"

static const json *parsed(const char *text)
{
    return json_parse_text(a, double_quoted(text));
}

static const char *const exact[] = {
    "[9223372036854775807,-9223372036854775808,9007199254740993,1700000000000000]",
    "[1.0,0.30000000000000004,1e999,-0,1E+2,123456789012345678901234567890]",
    "{'1':'2 \\' -3 \\\\','n':4,'o':{'5':[true,null,6]}}",
    "{'a\\u0000b':'\\u0000','c':'\\\\u0000'}",
    "'é日😀\\n\\u001f'",
    "{'key':1,'Key':2}",
};

TEST_EACH(what_is_read_is_written_back_exactly, exact)
{
    const json *value = parsed(exact[row]);
    ck_assert_ptr_nonnull(value);
    ck_assert_str_eq(json_print(a, value), double_quoted(exact[row]));
    ck_assert_str_eq(json_print(a, json_copy(a, value)), double_quoted(exact[row]));
    ck_assert(json_equal(json_parse_text(a, json_text(json_nested(a, value))), value));
}

static const char *const malformed[] = {
    "",    "{",   "{} x",      "{}{}",   "[1,]", "012",    "1.",
    "-.5", "NaN", "'\\uZZZZ'", "'\\u00", "'a\\", "'\xFF'",
};

TEST_EACH(malformed_text_is_refused, malformed)
{
    ck_assert_ptr_null(parsed(malformed[row]));
}

TEST(text_is_bounded_by_its_length)
{
    ck_assert_str_eq(json_print(a, json_parse(a, (bytes){arena_copy(a, "1234", 2), 2})), "12");
    ck_assert_ptr_null(json_parse(a, (bytes){"\"a\0b\"", 5}));
    ck_assert_ptr_null(parsed(CONCAT(a, repeated("[", 100000), repeated("]", 100000))));
}

TEST(integers_have_all_their_bits_and_nothing_else_is_one)
{
    const json *object =
        parsed("{'a':9223372036854775807,'b':9223372036854775808,'c':1.5,'d':'1'}");
    ck_assert_int_eq(json_get_integer(object, "a", 0), INT64_MAX);
    list keys = text_split(a, "A,b,c,d", ',');
    FOR_EACH (const char, key, keys)
        ck_assert_int_eq(json_get_integer(object, key, -1), -1);
}

TEST(the_last_of_repeated_keys_counts_and_null_is_absent)
{
    const json *object = parsed("{'a':'x','a':'y','n':null}");
    ck_assert_pstr_eq(json_get_text(object, "a"), "y");
    ck_assert_ptr_null(json_get(object, "n"));
    ck_assert_ptr_null(json_get(json_get(object, "n"), "deeper"));
}

static const struct {
    const char *left, *right;
    bool equal;
} pairs[] = {
    {"{'a':1,'b':[2]}", "{'b':[2],'a':1,'c':null}", true},
    {"{'a':1}", "{'a':1,'b':2}", false},
    {"9007199254740990", "9007199254740991", false},
    {"[1,2]", "[2,1]", false},
    {"[1]", "[1,1]", false},
    {"1", "'1'", false},
    {"true", "false", false},
};

TEST_EACH(equality_is_exact_but_for_the_order_of_keys, pairs)
{
    const json *one = parsed(pairs[row].left), *other = parsed(pairs[row].right);
    ck_assert_int_eq(json_equal(one, other), pairs[row].equal);
    ck_assert_int_eq(json_equal(other, one), pairs[row].equal);
}

TEST(setting_a_member_keeps_the_order_and_the_original)
{
    const json *original = parsed("{'a':1,'b':2,'c':3}");
    const json *changed = json_with(a, original, "b", json_number(a, INT64_MIN));
    changed = json_with(a, json_with(a, changed, "a", NULL), "d", json_string(a, "x"));
    ck_assert_str_eq(json_print(a, changed),
                     double_quoted("{'b':-9223372036854775808,'c':3,'d':'x'}"));
    ck_assert_str_eq(json_print(a, original), double_quoted("{'a':1,'b':2,'c':3}"));
}
