/* Several processes at once. Whatever the order, each change lands exactly once. */
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/warehouse.h"

enum { RACERS = 6, ROUNDS = 5, ALTERS_EACH = 10, WON = 0, LOST = 10, BROKE = 11 };

/* Runs `script` in each racer, with # as its number. Returns how many succeeded. */
static int race(const char *script, const char *losing_codes)
{
    int gate[2], winners = 0;
    ck_assert_int_eq(pipe(gate), 0);
    for (int i = 0; i < RACERS; i++) {
        if (fork() != 0)
            continue;
        char nothing;
        close(gate[1]);
        if (read(gate[0], &nothing, 1) != 0)
            _exit(BROKE);
        const char *outcome = outcome_of(replaced(script, "#", text_from_integer(a, i)));
        ck_assert_msg(text_equal(outcome, "ok") || name_among(outcome, losing_codes), "%s: %s",
                      outcome, deltaddl_error(db)->message);
        _exit(text_equal(outcome, "ok") ? WON : LOST);
    }
    close(gate[0]);
    close(gate[1]);
    for (int status; wait(&status) > 0; winners += WEXITSTATUS(status) == WON)
        ck_assert(WIFEXITED(status) && (WEXITSTATUS(status) == WON || WEXITSTATUS(status) == LOST));
    return winners;
}

static size_t count_of_rows(const char *sql)
{
    const char *rows = rows_of(sql, 1);
    return *rows ? text_split(a, rows, ',').count : 0;
}

TEST(no_writer_overwrites_the_commit_of_another)
{
    start_warehouse("CREATE TABLE t (a INT)" MAPPED);
    buffer script = {.arena = a};
    for (int i = 0; i < ALTERS_EACH; i++)
        buffer_format(&script, "ALTER TABLE t ADD COLUMN c#_%d INT;", i);
    ck_assert_int_eq(race(buffer_text(&script), ""), RACERS);
    ck_assert_int_eq(newest_version("t"), (int64_t)RACERS * ALTERS_EACH);
    ck_assert_uint_eq(count_of_rows("SHOW COLUMNS IN t"), 1 + RACERS * ALTERS_EACH);
    ck_assert_pstr_eq(stored_property("t", "delta.columnMapping.maxColumnId"),
                      text_from_integer(a, 1 + RACERS * ALTERS_EACH));
    for (int64_t version = 1; version <= newest_version("t"); version++)
        ck_assert_int_eq(json_get_integer(action_of("t", version, "commitInfo"), "readVersion", -1),
                         version - 1);
    ck_assert_ptr_null(strstr(contents_of("t"), ".tmp"));
}

TEST_TIMES(the_losers_validate_again_and_see_that_it_is_done, ROUNDS)
{
    start_warehouse("CREATE TABLE t (a INT, b INT, c INT)" MAPPED);
    ck_assert_int_eq(race("ALTER TABLE t DROP COLUMN b", "UNRESOLVED_COLUMN.WITH_SUGGESTION"), 1);
    ck_assert_int_eq(race("ALTER TABLE t DROP COLUMN IF EXISTS c", ""), RACERS);
    ck_assert_int_eq(newest_version("t"), 2);
}

TEST_TIMES(one_racer_creates_a_name, ROUNDS)
{
    start_warehouse("");
    ck_assert_int_eq(race("CREATE TABLE t (c# INT)", "TABLE_OR_VIEW_ALREADY_EXISTS"), 1);
    ck_assert_int_eq(race("CREATE TABLE IF NOT EXISTS u (c# INT)", ""), RACERS);
    ck_assert(newest_version("t") == 0 && newest_version("u") == 0);
    ck_assert_int_eq(race("CREATE SCHEMA s", "SCHEMA_ALREADY_EXISTS"), 1);
    ck_assert_int_eq(race("CREATE VIEW v AS SELECT # AS n", "TABLE_OR_VIEW_ALREADY_EXISTS"), 1);
}

TEST_TIMES(one_racer_drops_a_name_and_one_creates_it_again, ROUNDS)
{
    start_warehouse("CREATE TABLE t (a INT)");
    ck_assert_int_eq(race("DROP TABLE t", "TABLE_OR_VIEW_NOT_FOUND"), 1);
    ck_assert_int_eq(race("CREATE TABLE t (c# INT)", "TABLE_OR_VIEW_ALREADY_EXISTS"), 1);
    ck_assert_uint_eq(count_of_rows("SHOW TABLES"), 1);
}

TEST_TIMES(one_of_several_tables_gets_a_new_name, ROUNDS)
{
    start_warehouse("");
    ck_assert_int_eq(
        race("CREATE TABLE t# (a INT); ALTER TABLE t# RENAME TO u", "TABLE_OR_VIEW_ALREADY_EXISTS"),
        1);
    ck_assert_uint_eq(count_of_rows("SHOW TABLES"), RACERS);
}
