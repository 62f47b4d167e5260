#include "base/map.h"
#include "tests/unit/support.h"

TEST(a_buffer_grows_to_hold_formatted_text)
{
    buffer b = {.arena = a};
    ck_assert_str_eq(buffer_text(&b), "");
    for (size_t length = 0; length < 300; length++) {
        size_t before = b.length;
        buffer_format(&b, "%s", repeated("x", length));
        ck_assert_uint_eq(strlen(buffer_text(&b)), before + length);
    }
}

TEST(lists_are_edited_in_place)
{
    list items = text_split(a, "d,b", ',');
    list_insert(a, &items, 0, "c");
    list_insert(a, &items, 3, "a");
    list_remove(&items, 1);
    ck_assert_str_eq(text_join(a, items, ""), "cba");
    list_sort(&items, text_order);
    ck_assert_str_eq(text_join(a, items, ""), "abc");
}

TEST(growing_a_copy_or_a_head_leaves_the_original)
{
    list items = text_split(a, "a,b", ','), head = list_head(items, 1);
    list first = list_plus(a, items, "c"), second = list_plus(a, items, "d");
    list_push(a, &head, "e");
    ck_assert_str_eq(text_join(a, items, ""), "ab");
    ck_assert_str_eq(text_join(a, first, ""), "abc");
    ck_assert_str_eq(text_join(a, second, ""), "abd");
    ck_assert_str_eq(text_join(a, head, ""), "ae");
}

TEST(a_map_keeps_its_order_as_it_grows_and_forgets)
{
    map m = {.arena = a};
    for (int i = 0; i < 1000; i++)
        map_put(&m, text_from_integer(a, i), text_from_integer(a, -i));
    for (int i = 0; i < 1000; i += 2)
        ck_assert_pstr_eq(map_put(&m, text_from_integer(a, i), NULL), text_from_integer(a, -i));
    int next = 1;
    MAP_EACH (entry, m) {
        ck_assert_str_eq(entry->key, text_from_integer(a, next));
        next += 2;
    }
    ck_assert_int_eq(next, 1001);
    ck_assert_ptr_null(map_get(&m, "2"));
}

TEST(a_map_ignores_case_only_if_asked)
{
    map exact = {.arena = a}, folded = {.arena = a, .ignores_case = true};
    map_put(&exact, "Été", "x");
    map_put(&folded, "Été", "x");
    ck_assert_ptr_null(map_get(&exact, "éTÉ"));
    ck_assert_pstr_eq(map_get(&folded, "éTÉ"), "x");
}
