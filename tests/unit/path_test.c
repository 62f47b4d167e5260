#include "base/path.h"
#include "tests/unit/support.h"

static const char *const spellings[][2] = {
    {"", ""},
    {" a . B ,c", "a.B|c"},
    {"`a.b`.`c``d`, `plain`", "`a.b`.`c``d`|plain"},
    {"c#c,1st,``", "`c#c`|`1st`|``"},
    {"a,", NULL},
    {"a..b", NULL},
    {"a b", NULL},
    {"`a", NULL},
    {"`a`b", NULL},
};

TEST_EACH(paths_are_read_and_written_with_backticks_where_needed, spellings)
{
    list paths, texts = {0};
    bool valid = paths_parse(a, spellings[row][0], &paths);
    FOR_EACH (const list, path, paths)
        list_push(a, &texts, path_text(a, *path));
    ck_assert_pstr_eq(valid ? text_join(a, texts, "|") : NULL, spellings[row][1]);
}

TEST(the_log_quotes_only_names_with_a_dot)
{
    ck_assert_str_eq(path_logged_text(a, text_split(a, "a b/c.d", '/')), "a b.`c.d`");
}

static const struct {
    const char *left, *right;
    bool equal, overlap;
} pairs[] = {
    {"s.a", "S.A", true, true},   {"s", "s.a", false, true},     {"s.a.b", "s", false, true},
    {"s.a", "s.b", false, false}, {"s.a", "s.ab", false, false},
};

TEST_EACH(paths_compare_by_whole_names, pairs)
{
    list left = text_split(a, pairs[row].left, '.'), right = text_split(a, pairs[row].right, '.');
    ck_assert_int_eq(path_equal(left, right), pairs[row].equal);
    ck_assert_int_eq(paths_overlap(left, right), pairs[row].overlap);
}
