/* Runs the suites. CK_RUN_SUITE=json runs one, and CK_FORK=no suits a debugger. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/support.h"

enum { SECONDS_UNTIL_HUNG = 120 };

static SRunner *runner;

/* The name of a suite is its file's, without the folder and without _test.c. */
static TCase *add_suite(const char *file)
{
    static char names[256][64]; /* Check borrows them */
    static size_t count;
    if (count == COUNT_OF(names))
        abort();
    const char *start = strrchr(file, '/') + 1;
    char *name = names[count++];
    (void)snprintf(name, sizeof *names, "%.*s", (int)(strlen(start) - strlen("_test.c")), start);

    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, fixture_start, fixture_end);
    tcase_set_timeout(tests, SECONDS_UNTIL_HUNG);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, tests);
    runner = runner ? runner : srunner_create(NULL);
    srunner_add_suite(runner, suite);
    return tests;
}

/* The tests of one file register one after another. */
void register_test(const TTest *test, int count)
{
    static const char *file;
    static TCase *tests;
    if (!text_equal(file, test->file))
        tests = add_suite(file = test->file);
    tcase_add_loop_test(tests, test, 0, count);
}

int main(void)
{
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
