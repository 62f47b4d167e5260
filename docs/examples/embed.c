/* cc embed.c $(pkg-config --cflags --libs deltaddl) && ./a.out */
#include <deltaddl.h>
#include <stdio.h>
#include <string.h>

static const char SCRIPT[] =
    "CREATE TABLE people (id INT, name STRING, pin STRING);"
    "INSERT INTO people VALUES (1, 'first', '1234');"
    "ALTER TABLE people SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');"
    "ALTER TABLE people DROP COLUMN pin;"
    "SELECT * FROM people";

static deltaddl_status print_result(deltaddl *db, const deltaddl_result *result)
{
    const deltaddl_cell *row;
    deltaddl_status status;
    if (result->summary)
        printf("%s: %s\n", result->object, result->summary);
    while ((status = deltaddl_next_row(db, DELTADDL_AS_JSON, &row)) == DELTADDL_OK)
        for (size_t i = 0; i < result->column_count; i++)
            printf("%s = %s\n", result->column_names[i], row[i].data);
    return status == DELTADDL_DONE ? DELTADDL_OK : status;
}

int main(void)
{
    /* Without a warehouse, the tables live in memory. */
    deltaddl_options options = {DELTADDL_OPTIONS_VERSION};
    deltaddl *db;
    const deltaddl_result *result;
    deltaddl_status status = deltaddl_open(&db, &options);
    if (status == DELTADDL_OK)
        status = deltaddl_load(db, "example", SCRIPT, strlen(SCRIPT));
    while (status == DELTADDL_OK && (status = deltaddl_run_next(db, &result)) == DELTADDL_OK)
        status = print_result(db, result);
    if (status == DELTADDL_ERROR)
        printf("%s: %s\n", deltaddl_error(db)->code, deltaddl_error(db)->message);
    deltaddl_close(db);
    return status == DELTADDL_ERROR;
}
