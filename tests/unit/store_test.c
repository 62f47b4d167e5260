/* The local store and the one in memory behave alike. */
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/support.h"

static const char *memory_folder(void)
{
    return "memory:/folder";
}

static const char *(*const roots[])(void) = {temporary_folder, memory_folder};

static bool create(const char *root, const char *name, const char *content)
{
    return store_create(cx, stores, location_child(a, root, name), bytes_of(content), DURABLE);
}

static const char *listing(const char *folder, const char *after)
{
    list entries, names = {0};
    ASSERT_OK(store_list(cx, stores, folder, after, &entries));
    FOR_EACH (const folder_entry, entry, entries)
        list_push(a, &names, CONCAT(a, entry->name, entry->is_folder ? "/" : ""));
    list_sort(&names, text_order);
    return text_join(a, names, " ");
}

TEST_EACH(a_file_is_created_only_if_absent, roots)
{
    const char *root = roots[row]();
    ASSERT_OK(create(root, "x/y/f", "first"));
    ASSERT_FAILS(create(root, "x/y/f", "second"), STORE_TAKEN);
    ASSERT_FAILS(create(root, "x/y", "over a folder"), STORE_TAKEN);
    ASSERT_FAILS(create(root, "x/y/f/g/h", "below a file"), STORE_MISSING);
    ck_assert_str_eq(read_file(location_child(a, root, "x/y/f")).data, "first");
    ck_assert_str_eq(listing(location_child(a, root, "x/y"), ""), "f");
}

TEST_EACH(ranges_are_appended_and_end_with_the_file, roots)
{
    const char *root = roots[row](), *file = location_child(a, root, "f");
    buffer out = {.arena = a};
    ASSERT_FAILS(store_read(cx, stores, file, 0, 1, &out), STORE_MISSING);
    ASSERT_OK(create(root, "f", "012345"));
    ASSERT_OK(store_read(cx, stores, file, 1, 2, &out));
    ASSERT_OK(store_read(cx, stores, file, 4, 100, &out));
    ASSERT_OK(store_read(cx, stores, file, 100, 1, &out));
    ck_assert_str_eq(buffer_text(&out), "1245");
    ck_assert(!store_read(cx, stores, root, 0, 1, &out));
}

TEST_EACH(files_folders_and_nothing_are_told_apart, roots)
{
    const char *root = roots[row]();
    file_info info;
    ASSERT_OK(create(root, "d/f", "abc"));
    ASSERT_OK(store_stat(cx, stores, location_child(a, root, "d/f"), &info));
    ck_assert(info.exists && !info.is_folder && info.size == 3 && info.modified_millis > 0);
    ASSERT_OK(store_stat(cx, stores, location_child(a, root, "d"), &info));
    ck_assert(info.exists && info.is_folder);
    ASSERT_OK(store_stat(cx, stores, location_child(a, root, "d/f/g"), &info));
    ck_assert(!info.exists);
}

TEST_EACH(listings_start_after_a_name, roots)
{
    const char *root = roots[row]();
    ASSERT_OK(create(root, "c", "") && create(root, "a", "") && create(root, "b/f", ""));
    ck_assert_str_eq(listing(root, ""), "a b/ c");
    ck_assert_str_eq(listing(root, "a"), "b/ c");
    ck_assert_str_eq(listing(location_child(a, root, "missing"), ""), "");
    ck_assert_str_eq(listing(location_child(a, root, "a"), ""), "");
}

TEST_EACH(a_folder_is_deleted_only_when_empty, roots)
{
    const char *root = roots[row](), *folder = location_child(a, root, "d");
    ASSERT_OK(create(root, "d/f", "old") && store_delete(cx, stores, folder));
    ck_assert_str_eq(listing(folder, ""), "f");
    ASSERT_OK(store_delete(cx, stores, location_child(a, folder, "f")));
    ASSERT_OK(store_delete(cx, stores, folder) && store_delete(cx, stores, folder));
    ck_assert_str_eq(listing(root, ""), "");
    ASSERT_OK(create(root, "d/f", "new"));
    ck_assert_str_eq(read_file(location_child(a, folder, "f")).data, "new");
}

TEST(a_link_to_a_folder_is_not_followed)
{
    const char *root = temporary_folder(), *link = location_child(a, root, "link");
    ASSERT_OK(create(root, "d/f", ""));
    ck_assert_int_eq(symlink("d", link), 0);
    ck_assert_str_eq(listing(root, ""), "d/ link");
    ASSERT_OK(store_delete(cx, stores, link));
    ck_assert_str_eq(listing(root, ""), "d/");
}

TEST(one_of_several_racing_writers_wins)
{
    enum { WRITERS = 8, WON = 10, LOST };
    const char *root = temporary_folder();
    for (int i = 0; i < WRITERS; i++) {
        if (fork() == 0) {
            random_notice_fork(cx->random);
            _exit(create(root, "log/f", "whole") ? WON : failed_with(cx, STORE_TAKEN) ? LOST : 1);
        }
    }
    int outcomes[256] = {0};
    for (int status; wait(&status) > 0;)
        outcomes[WEXITSTATUS(status)]++;
    ck_assert_int_eq(outcomes[WON], 1);
    ck_assert_int_eq(outcomes[LOST], WRITERS - 1);
    ck_assert_str_eq(listing(location_child(a, root, "log"), ""), "f");
}

TEST(a_scheme_without_a_store_is_refused)
{
    ASSERT_FAILS(create("unknown://bucket", "f", ""), "NOT_EXECUTABLE_HERE");
}

static const char *const locations[][2] = {
    {"t", "/base/t"},
    {"./a//b/../c/", "/base/a/c"},
    {"/../..", "/"},
    {"file:/a", "/a"},
    {"FILE:///a/", "/a"},
    {"s3a://bucket/a/../../b", "s3a://bucket/b"},
    {"memory:/a/./b", "memory:/a/b"},
    {"a%20b", "/base/a%20b"},
};

TEST_EACH(locations_have_one_normal_form, locations)
{
    ck_assert_str_eq(location_resolve(a, "/base", locations[row][0]), locations[row][1]);
}

TEST(only_the_uri_is_decoded_and_only_once)
{
    ck_assert_str_eq(location_from_uri(a, "/t%20", "p=a%2520b/%C3%A9+%"), "/t%20/p=a%20b/é+%");
    ck_assert_str_eq(location_from_uri(a, "/t", "file:///a%20b"), "/a b");
}

TEST(a_location_is_not_below_a_folder_that_starts_alike)
{
    ck_assert_pstr_eq(location_below("/a/b/c", "/a"), "b/c");
    ck_assert_ptr_null(location_below("/ab/c", "/a"));
    ck_assert_ptr_null(location_below("/a", "/a"));
}
