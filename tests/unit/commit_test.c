/* What a statement writes to the log, and that one which fails writes nothing. */
#include "tests/unit/warehouse.h"

static const json *checksum_of(int64_t version)
{
    return json_parse(a, read_file(log_path("t", version, ".crc")));
}

static const struct {
    const char *change, *operation, *parameters;
} commits[] = {
    {"DROP COLUMN language", "DROP COLUMNS", "{'columns':'[\\'language\\']'}"},
    {"DROP COLUMNS (s.a, id)", "DROP COLUMNS", "{'columns':'[\\'s.a\\',\\'id\\']'}"},
    {"RENAME COLUMN s.a TO c", "RENAME COLUMN", "{'oldColumnPath':'s.a','newColumnPath':'s.c'}"},
    {"SET TBLPROPERTIES (k = 'v')", "SET TBLPROPERTIES", "{'properties':'{\\'k\\':\\'v\\'}'}"},
    {"UNSET TBLPROPERTIES IF EXISTS (k)", "UNSET TBLPROPERTIES",
     "{'properties':'[\\'k\\']','ifExists':true}"},
};

TEST_EACH(commit_info_is_as_spark_writes_it, commits)
{
    start_warehouse("CREATE TABLE t (id INT, language STRING, s STRUCT<a: INT, b: INT>)" MAPPED);
    must_run(CONCAT(a, "ALTER TABLE t ", commits[row].change));
    const json *info = action_of("t", 1, "commitInfo");
    ck_assert(text_after(read_file(log_path("t", 1, ".json")).data, "{\"commitInfo\":"));
    ck_assert_pstr_eq(json_get_text(info, "operation"), commits[row].operation);
    ck_assert_str_eq(single_quoted(json_get(info, "operationParameters")), commits[row].parameters);
    ck_assert_int_eq(json_get_integer(info, "readVersion", -1), 0);
    ck_assert_pstr_eq(json_get_text(info, "isolationLevel"), "Serializable");
    ck_assert(json_is_true(json_get(info, "isBlindAppend")));
    ck_assert_int_gt(json_get_integer(info, "timestamp", 0), 0);
    ck_assert_pstr_eq(json_get_text(info, "engineInfo"),
                      CONCAT(a, "deltaddl/", deltaddl_version()));
    ck_assert_str_ne(json_get_text(info, "txnId"),
                     json_get_text(action_of("t", 0, "commitInfo"), "txnId"));
}

TEST(a_new_table_has_an_exact_checksum)
{
    start_warehouse("CREATE TABLE t (a INT) CLUSTER BY (a)");
    const char *expected = text_format(
        a,
        "{'txnId':'%s','tableSizeBytes':0,'numFiles':0,'numMetadata':1,'numProtocol':1,"
        "'setTransactions':[],'domainMetadata':[%s],'metadata':%s,'protocol':%s}",
        json_get_text(action_of("t", 0, "commitInfo"), "txnId"),
        single_quoted(action_of("t", 0, "domainMetadata")),
        single_quoted(action_of("t", 0, "metaData")), single_quoted(action_of("t", 0, "protocol")));
    ck_assert_str_eq(single_quoted(checksum_of(0)), expected);
}

TEST(a_checksum_is_carried_forward)
{
    static const char *const kept[][2] = {
        {"tableSizeBytes", "9007199254740993"},
        {"numFiles", "7"},
        {"numDeletedRecordsOpt", "3"},
        {"setTransactions", "[{'appId':'stream','version':9223372036854775807}]"},
    };
    start_warehouse("CREATE TABLE t (a INT)");
    const json *theirs = json_with(a, checksum_of(0), "unknownKey", json_number(a, 1));
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        theirs = json_with(a, theirs, kept[i][0], json_raw(a, double_quoted(kept[i][1])));
    write_file(log_path("t", 0, ".crc"), bytes_of(json_print(a, theirs)));

    must_run(ENABLE_MAPPING);
    const json *ours = checksum_of(1);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        ck_assert_str_eq(single_quoted(json_get(ours, kept[i][0])), kept[i][1]);
    ck_assert(json_equal(json_get(ours, "metadata"), action_of("t", 1, "metaData")));
    ck_assert(json_equal(json_get(ours, "protocol"), action_of("t", 1, "protocol")));
    ck_assert_ptr_null(json_get(ours, "unknownKey"));
}

TEST(a_checksum_is_not_made_up)
{
    start_warehouse("CREATE TABLE t (a INT)");
    append_commit("t", "{'add':{'path':'0.parquet','size':16,'partitionValues':{}}}\n");
    must_run(ENABLE_MAPPING);
    ck_assert(exists(log_path("t", 2, ".json")) && !exists(log_path("t", 2, ".crc")));
}

static int64_t in_commit_timestamp(int64_t version)
{
    return json_get_integer(action_of("t", version, "commitInfo"), "inCommitTimestamp", -1);
}

TEST(enabling_in_commit_timestamps_records_when)
{
    start_warehouse("CREATE TABLE t (a INT);"
                    "ALTER TABLE t SET TBLPROPERTIES (delta.enableInCommitTimestamps = true)");
    ck_assert_int_eq(in_commit_timestamp(0), -1);
    ck_assert_pstr_eq(stored_property("t", "delta.inCommitTimestampEnablementVersion"), "1");
    ck_assert_pstr_eq(stored_property("t", "delta.inCommitTimestampEnablementTimestamp"),
                      text_from_integer(a, in_commit_timestamp(1)));
    ck_assert_int_eq(json_get_integer(checksum_of(1), "inCommitTimestampOpt", 0),
                     in_commit_timestamp(1));
}

TEST(in_commit_timestamps_rise_even_after_a_writer_with_a_fast_clock)
{
    start_warehouse("CREATE TABLE t (a INT) TBLPROPERTIES (delta.enableInCommitTimestamps = true)");
    ck_assert_ptr_null(stored_property("t", "delta.inCommitTimestampEnablementVersion"));
    append_commit("t", "{'commitInfo':{'inCommitTimestamp':9000000000000}}\n");
    must_run("ALTER TABLE t ADD COLUMN b INT; ALTER TABLE t ADD COLUMN c INT");
    ck_assert_int_eq(in_commit_timestamp(2), 9000000000001);
    ck_assert_int_eq(in_commit_timestamp(3), 9000000000002);
}

TEST(an_unknown_feature_is_refused_by_name)
{
    start_warehouse("CREATE TABLE t (a INT)");
    append_commit("t", "{'protocol':{'minReaderVersion':1,'minWriterVersion':7,"
                       "'writerFeatures':['teleport']}}\n");
    ck_assert_str_eq(columns_of("t"), "a int");
    ASSERT_CONTAINS(must_refuse(ENABLE_MAPPING, "DELTA_UNSUPPORTED_FEATURES_FOR_WRITE")->message,
                    "teleport");
}

static const char POPULATED[] =
    "CREATE TABLE t (a INT, b INT)" MAPPED "; CREATE VIEW v AS SELECT a FROM t;"
    "CREATE SCHEMA s; CREATE TABLE s.u (a INT)";

/* Each goes wrong only after a part that is fine. */
static const struct {
    const char *statement, *code;
} failures[] = {
    {"ALTER TABLE t DROP COLUMNS (a, missing)", "UNRESOLVED_COLUMN.WITH_SUGGESTION"},
    {"ALTER TABLE t ADD COLUMNS (c INT, a INT)", "FIELD_ALREADY_EXISTS"},
    {"ALTER TABLE t SET TBLPROPERTIES (k = 'v', delta.k = 'v')", "DELTA_UNKNOWN_CONFIGURATION"},
    {"ALTER TABLE t DROP COLUMN a b", "PARSE_SYNTAX_ERROR"},
    {"ALTER TABLE t RENAME TO v", "TABLE_OR_VIEW_ALREADY_EXISTS"},
    {"CREATE OR REPLACE TABLE t (a INT, a INT)", "COLUMN_ALREADY_EXISTS"},
    {"CREATE TABLE n (a INT, PRIMARY KEY (z))", "UNRESOLVED_COLUMN.WITH_SUGGESTION"},
    {"CREATE TABLE n (a INT) LOCATION 'x/y' TBLPROPERTIES (delta.appendOnly = 2)",
     "INVALID_PROPERTY_VALUE"},
    {"DROP SCHEMA s", "SCHEMA_NOT_EMPTY"},
};

TEST_EACH(a_failed_statement_changes_no_file, failures)
{
    start_warehouse(POPULATED);
    must_refuse(failures[row].statement, failures[row].code);
}

TEST(a_dry_run_sees_its_own_changes_and_changes_no_file)
{
    start_warehouse(POPULATED);
    const char *before = contents_of(".");
    reopen((deltaddl_options){.dry_run = true});
    must_run("ALTER TABLE t DROP COLUMN b; ALTER TABLE t RENAME TO r; CREATE TABLE t (z INT);"
             "DROP VIEW v; DROP SCHEMA s CASCADE; CREATE CATALOG c; CREATE SCHEMA c.s;"
             "CREATE TABLE gone (a INT); DROP TABLE gone; ALTER TABLE r OWNER TO me");
    ck_assert_str_eq(rows_of("SHOW TABLES", 2), "default r, default t");
    ck_assert_str_eq(CONCAT(a, columns_of("r"), "; ", columns_of("t")), "a int; z int");
    ck_assert(text_equal(contents_of("."), before));
}
