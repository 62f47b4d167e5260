/* What only a host calls: splitting, the front end alone, and a store of its own. */
#include "deltaddl.h"
#include "tests/unit/support.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static void close_handle(void *db)
{
    deltaddl_close(db);
}

static deltaddl *handle_on(const char *warehouse)
{
    deltaddl *db;
    deltaddl_options options = {DELTADDL_OPTIONS_VERSION, warehouse};
    ck_assert_int_eq(deltaddl_open(&db, &options), DELTADDL_OK);
    *arena_defer(a, close_handle) = db;
    return db;
}

TEST(splitting_keeps_the_text_even_if_it_is_not_sql)
{
    deltaddl *db = handle_on(NULL);
    const deltaddl_result *result;
    const char *script = "select ';' /* ; */ , 1;\n  DORP it";
    ck_assert_int_eq(deltaddl_load(db, "script", script, strlen(script)), DELTADDL_OK);
    ck_assert_int_eq(deltaddl_split_next(db, &result), DELTADDL_OK);
    ck_assert_str_eq(result->sql, "select ';' /* ; */ , 1");
    ck_assert_int_eq(deltaddl_split_next(db, &result), DELTADDL_OK);
    ck_assert_str_eq(result->sql, "DORP it");
    ck_assert_int_eq(result->line, 2);
    ck_assert_int_eq(deltaddl_split_next(db, &result), DELTADDL_DONE);
}

/* The next state, or the class of the error. */
static const char *evolved(const char *sql, const char *table)
{
    deltaddl *db = handle_on(NULL);
    const deltaddl_result *result;
    deltaddl_status status = deltaddl_evolve(db, sql, strlen(sql), table, strlen(table), &result);
    return status == DELTADDL_OK ? result->after_json : deltaddl_error(db)->code;
}

static const struct {
    const char *sql, *part;
} EVOLUTIONS[] = {
    {"ALTER TABLE c.s.t ADD COLUMN added DATE", "\"name\":\"added\",\"type\":\"date\""},
    {"ALTER TABLE t ADD COLUMN added DATE", "\"partition_columns\":[\"day\"]"},
    {"COMMENT ON TABLE t IS 'about'", "\"comment\":\"about\""},
    {"COMMENT ON COLUMN s.t.id IS 'about'", "\"comment\":\"about\""},
    {"ALTER TABLE t SET TBLPROPERTIES (delta.columnMapping.mode = 'name')",
     "\"minReaderVersion\":2"},
    {"ALTER TABLE t DROP COLUMN id", "DELTA_UNSUPPORTED_DROP_COLUMN"},
    {"CREATE TABLE t (id INT)", "ALREADY_EXISTS"},
    {"ALTER TABLE t DORP COLUMN id", "PARSE_SYNTAX_ERROR"},
    {"INSERT INTO t VALUES (1, 1)", "NOT_EXECUTABLE_HERE"},
    {"COMMENT ON SCHEMA s IS 'about'", "NOT_EXECUTABLE_HERE"},
    {"ALTER TABLE t RENAME TO u", "NOT_EXECUTABLE_HERE"},
    {"COMMENT ON TABLE t IS 'a'; COMMENT ON TABLE t IS 'b'", "INVALID_OPTIONS"},
};

TEST_EACH(the_front_end_alone, EVOLUTIONS)
{
    const char *table = evolved("CREATE TABLE t (id INT, day INT) PARTITIONED BY (day)", "");
    const char *outcome = evolved(EVOLUTIONS[row].sql, table);
    ASSERT_CONTAINS(outcome, EVOLUTIONS[row].part);
}

TEST(a_state_that_is_not_a_table_is_refused)
{
    ck_assert_str_eq(evolved("ALTER TABLE t ADD COLUMN c INT", "[1"), "INVALID_OPTIONS");
}

/* The host's store keeps own://place/PATH in the folder that is its `host`. */
static const char *on_disk(const void *host, const char *location)
{
    return text_format(a, "%s%s", (const char *)host, location + strlen("own://place"));
}

static deltaddl_store_status own_stat(void *host, const char *location, deltaddl_file_info *info)
{
    struct stat found;
    if (stat(on_disk(host, location), &found))
        return DELTADDL_STORE_MISSING;
    *info = (deltaddl_file_info){S_ISDIR(found.st_mode), found.st_size, found.st_mtime * 1000};
    return DELTADDL_STORE_OK;
}

static deltaddl_store_status own_read(void *host, const char *location, int64_t offset,
                                      size_t length, char *into, size_t *got)
{
    if (own_stat(host, location, &(deltaddl_file_info){0}) != DELTADDL_STORE_OK)
        return DELTADDL_STORE_MISSING;
    bytes all = read_file(on_disk(host, location));
    size_t start = MIN((size_t)offset, all.length);
    *got = MIN(length, all.length - start);
    memcpy(into, all.data + start, *got);
    return DELTADDL_STORE_OK;
}

static deltaddl_store_status own_list(void *host, const char *folder,
                                      void (*add)(void *, const char *, bool), void *listing)
{
    DIR *entries = opendir(on_disk(host, folder));
    if (!entries)
        return DELTADDL_STORE_MISSING;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (entry->d_name[0] != '.')
            add(listing, entry->d_name, entry->d_type == DT_DIR);
    closedir(entries);
    return DELTADDL_STORE_OK;
}

static deltaddl_store_status own_create(void *host, const char *location, const char *content,
                                        size_t length)
{
    if (own_stat(host, location, &(deltaddl_file_info){0}) == DELTADDL_STORE_OK)
        return DELTADDL_STORE_TAKEN;
    write_file(on_disk(host, location), (bytes){content, length});
    return DELTADDL_STORE_OK;
}

static deltaddl_store_status own_remove(void *host, const char *location)
{
    return !remove(on_disk(host, location)) || errno == ENOTEMPTY ? DELTADDL_STORE_OK
                                                                  : DELTADDL_STORE_MISSING;
}

static const char *last_cell(deltaddl *db, const char *sql)
{
    const deltaddl_result *result;
    const deltaddl_cell *cells;
    const char *last = NULL;
    deltaddl_status status = deltaddl_load(db, "script", sql, strlen(sql));
    while (status == DELTADDL_OK && (status = deltaddl_run_next(db, &result)) == DELTADDL_OK)
        while (deltaddl_next_row(db, DELTADDL_AS_TEXT, &cells) == DELTADDL_OK)
            last = text_format(a, "%s", cells[result->column_count - 1].data);
    ck_assert_msg(status == DELTADDL_DONE, "%s", deltaddl_error(db)->message);
    return last;
}

TEST(a_host_supplies_the_store)
{
    const char *folder = temporary_folder();
    deltaddl *db = handle_on("own://place/warehouse");
    deltaddl_store store = {DELTADDL_STORE_VERSION,
                            "own",
                            (void *)folder,
                            own_stat,
                            own_read,
                            own_list,
                            own_create,
                            own_remove};
    ck_assert_int_eq(deltaddl_add_store(db, &store), DELTADDL_OK);
    last_cell(db, "CREATE TABLE t (id INT, pin STRING)"
                  "  TBLPROPERTIES (delta.columnMapping.mode = 'name');"
                  "INSERT INTO t VALUES (7, 'secret');"
                  "ALTER TABLE t DROP COLUMN pin; REORG TABLE t APPLY (PURGE)");
    ck_assert_str_eq(last_cell(db, "SELECT * FROM t"), "7");
    const char *plain = text_format(a, "SELECT * FROM delta.`%s/warehouse/t`", folder);
    ck_assert_str_eq(last_cell(handle_on(NULL), plain), "7");

    last_cell(db, "DROP TABLE t");
    ck_assert_int_eq(own_stat(store.host, "own://place/warehouse/t", &(deltaddl_file_info){0}),
                     DELTADDL_STORE_MISSING);
}
