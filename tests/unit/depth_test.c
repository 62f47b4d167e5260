/* Whatever the parser accepts, the executor runs or refuses without overflowing the stack. */
#include "grammar/parser.h"
#include "tests/unit/warehouse.h"

enum { BEYOND_ANY_LIMIT = 4096 };

typedef struct {
    const char *start, *opening, *middle, *closing, *end;
} nesting;

#define CHECKED "ALTER TABLE t ADD CONSTRAINT c CHECK ("
#define VIEWED "CREATE VIEW v (x) AS "

static const nesting nestings[] = {
    {CHECKED, "(", "a > 0", ")", ")"},
    {CHECKED, "NOT ", "a > 0", "", ")"},
    {CHECKED, "a + ", "a > 0", "", ")"},
    {CHECKED "0 < ", "abs(", "a", ")", ")"},
    {CHECKED "0 < ", "CAST(", "a", " AS INT)", ")"},
    {CHECKED, "CASE WHEN a > 0 THEN ", "TRUE", " END", ")"},
    {"ALTER TABLE t ALTER COLUMN a SET DEFAULT ", "1 + ", "1", "", ""},
    {"CREATE TABLE u (a INT, g INT GENERATED ALWAYS AS (", "coalesce(a, ", "a", ")", "))"},
    {"CREATE TABLE u (a ", "ARRAY<", "INT", ">", ")"},
    {"CREATE TABLE u (a ", "MAP<INT, ", "INT", ">", ")"},
    {"ALTER TABLE t ADD COLUMN s ", "STRUCT<a: ", "INT", ">", ""},
    {"ALTER TABLE t DROP COLUMN ", "a.", "a", "", ""},
    {VIEWED, "SELECT * FROM (", "SELECT a FROM t", ")", ""},
    {VIEWED "SELECT ", "(SELECT ", "1", ")", ""},
    {VIEWED "SELECT ", "array(", "1", ")", ""},
    {VIEWED "SELECT ", "named_struct('a', ", "1", ")", ""},
    {VIEWED, "WITH w AS (", "SELECT 1", ") SELECT * FROM w", ""},
    {VIEWED "SELECT 1 FROM t", " CROSS JOIN t", "", "", ""},
};

static const char *nested(nesting n, size_t depth)
{
    return CONCAT(a, n.start, repeated(n.opening, depth), n.middle, repeated(n.closing, depth),
                  n.end);
}

static size_t deepest_parsed(nesting n)
{
    size_t accepted = 1, refused = BEYOND_ANY_LIMIT;
    while (accepted + 1 < refused) {
        size_t middle = (accepted + refused) / 2;
        *(try_parse(nested(n, middle)) ? &accepted : &refused) = middle;
    }
    return accepted;
}

TEST_EACH(the_deepest_statement_leaves_a_usable_warehouse, nestings)
{
    start_warehouse("CREATE TABLE t (a INT) TBLPROPERTIES (delta.columnMapping.mode = 'name',"
                    "delta.feature.allowColumnDefaults = 'supported')");
    size_t depth = deepest_parsed(nestings[row]);
    ck_assert_uint_ge(depth, 100);
    must_refuse(nested(nestings[row], depth + 1), "LIMIT_EXCEEDED");
    const char *outcome = outcome_of(nested(nestings[row], depth)), *ddl;
    ck_assert_msg(name_among(outcome, "ok LIMIT_EXCEEDED INVALID_FIELD_NAME"), "%s: %.300s",
                  outcome, deltaddl_error(db)->message);
    must_run("ALTER TABLE t ADD COLUMN b INT; ALTER TABLE t DROP COLUMN b");
    ck_assert_int_eq(deltaddl_dump(db, &ddl), DELTADDL_OK);
    ck_assert_str_eq(notes, "");
}

TEST(an_oversized_statement_is_refused)
{
    start_warehouse("CREATE TABLE t (a INT)");
    const char *text = repeated(repeated("x", 1024), STATEMENT_SIZE_LIMIT / 1024);
    const deltaddl_diagnostic *refusal =
        must_refuse(CONCAT(a, "COMMENT ON TABLE t IS '", text, "'"), "LIMIT_EXCEEDED");
    ck_assert_uint_lt(strlen(refusal->excerpt), 1000);
}

TEST(a_table_may_have_thousands_of_columns)
{
    buffer columns = {.arena = a};
    for (int i = 0; i < 10000; i++)
        buffer_format(&columns, "c%d INT, ", i);
    start_warehouse(CONCAT(a, "CREATE TABLE t (", buffer_text(&columns), "z INT)" MAPPED));
    must_run("ALTER TABLE t DROP COLUMN c9999");
    ck_assert(text_ends_with(columns_of("t"), "c9998 int, z int"));
}
