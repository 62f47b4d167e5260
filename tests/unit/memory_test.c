/* Running out of memory. The linker sends the library's calls of malloc and calloc here. */
#include "tests/unit/warehouse.h"

static long allocations_left = -1; /* the one that finds zero fails */

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *failing_malloc(size_t size) __asm__("__wrap_malloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");

static bool must_fail(void)
{
    return allocations_left >= 0 && allocations_left-- == 0;
}

void *failing_malloc(size_t size)
{
    return must_fail() ? NULL : real_malloc(size);
}

void *failing_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : real_calloc(count, size);
}

/* Whether the script ran to its end before the allocation after `allowed` others. */
static bool runs_within(const char *sql, long allowed)
{
    const deltaddl_result *result;
    allocations_left = allowed;
    deltaddl_status status = deltaddl_load(db, "script", sql, strlen(sql));
    while (status == DELTADDL_OK)
        status = deltaddl_run_next(db, &result);
    allocations_left = -1;
    if (status == DELTADDL_DONE)
        return true;
    ck_assert_str_eq(deltaddl_error(db)->code, "OUT_OF_MEMORY");
    /* Going on could run the second half of a statement. */
    ck_assert_int_eq(deltaddl_run_next(db, &result), DELTADDL_DONE);
    return false;
}

TEST(any_allocation_may_fail_and_leave_a_usable_table_and_handle)
{
    buffer sql = {.arena = a};
    buffer_add(&sql, "CREATE OR REPLACE TABLE t (a INT, b INT");
    for (int i = 0; i < 2000; i++)
        buffer_format(&sql, ", c%d INT", i);
    buffer_add(&sql, ")" MAPPED "; ALTER TABLE t DROP COLUMN b; DESCRIBE t");

    start_warehouse("");
    long allowed = 0;
    do {
        must_run("DROP TABLE IF EXISTS t; CREATE TABLE t (a INT)");
        reopen((deltaddl_options){0});
    } while (!runs_within(buffer_text(&sql), allowed++) && text_after(columns_of("t"), "a int"));
    ck_assert_int_gt(allowed, 10);
    ck_assert(text_after(columns_of("t"), "a int, c0 int"));
}
