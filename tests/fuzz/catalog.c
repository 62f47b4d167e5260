/* Catalog entries and the history of migrations. Each part is a file of the warehouse. */
#include "tests/fuzz/harness.h"

/* The seeds have objects of these names. */
#define SCRIPT                                                                                     \
    "SHOW CATALOGS; SHOW SCHEMAS; SHOW TABLES; SHOW VIEWS IN sales;"                               \
    "DESCRIBE SCHEMA EXTENDED sales; DESCRIBE EXTENDED sales.orders; SHOW CREATE TABLE t;"         \
    "DESCRIBE EXTENDED v; SELECT * FROM v; SELECT * FROM sales.revenue;"                           \
    "ALTER TABLE t SET TAGS ('k' = 'v'); ALTER TABLE t ALTER COLUMN a SET TAGS ('k' = 'v');"       \
    "ALTER TABLE t RENAME COLUMN a TO z; ALTER VIEW v SET TBLPROPERTIES ('k' = 'v');"              \
    "ALTER TABLE t RENAME TO u; CREATE TABLE t (a INT); DROP TABLE u; DROP VIEW v;"                \
    "DROP SCHEMA sales CASCADE"

void fuzz(bytes input)
{
    list files = parts_of(input);
    FOR_EACH (const part, file, files)
        put_file(file->name, file->content);
    const char *dump;
    succeeds(deltaddl_dump(db, &dump));
    const deltaddl_migration_report *report;
    const deltaddl_migrate_options options = {DELTADDL_MIGRATE_OPTIONS_VERSION,
                                              PROJECT "/docs/examples/migrations"};
    succeeds(deltaddl_migrate(db, &options, &report));
    run(SCRIPT);
}
