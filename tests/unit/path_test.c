#include "base/path.h"
#include "base/path_set.h"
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

TEST(a_set_of_paths_agrees_with_comparing_each_pair)
{
    list paths;
    ck_assert(paths_parse(a, "a, a.b, a.b.c, a.c, `a.b`, ab, b.a", &paths));
    for (size_t dealt = 0; dealt < 7UL * 7 * 7; dealt++) {
        const list *first = paths.items[dealt % 7], *second = paths.items[dealt / 7 % 7],
                   *third = paths.items[dealt / 49];
        path_set set = {a};
        ck_assert(path_set_add(&set, *first));
        ck_assert(path_set_add(&set, *second) != paths_overlap(*first, *second));
        ck_assert(path_set_covers(&set, *third) ==
                  (path_starts_with(*third, *first) || path_starts_with(*third, *second)));
        ck_assert(path_set_add(&set, *third) !=
                  (paths_overlap(*third, *first) || paths_overlap(*third, *second)));
    }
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
