/* A table's log: commits, schemas, checksums and checkpoints. Each part is a file of the table. */
#include "tests/fuzz/harness.h"

static void drop_a_column(void)
{
    const char *paths;
    if (succeeds(deltaddl_droppable_paths(db, "t", &paths)) && *paths)
        run(CONCAT(a, "ALTER TABLE t DROP COLUMN ", text_slice(a, paths, strcspn(paths, "\n"))));
}

void fuzz(bytes input)
{
    list files = parts_of(input);
    FOR_EACH (const part, file, files)
        put_file(CONCAT(a, "t/", file->name), file->content);
    run("DESCRIBE HISTORY t");
    if (!run("DESCRIBE EXTENDED t"))
        return;
    run("DESCRIBE DETAIL t; SHOW CREATE TABLE t; SELECT * FROM t; SELECT count(*) FROM t");

    /* What we have committed, we can read. */
    if (run("ALTER TABLE t SET TBLPROPERTIES (delta.columnMapping.mode = 'name')"))
        REQUIRE(run("DESCRIBE t"));
    drop_a_column();
    if (run("ALTER TABLE t ADD COLUMN added INT"))
        REQUIRE(run("DESCRIBE t"));

    const deltaddl_erase_options options = {DELTADDL_ERASE_OPTIONS_VERSION};
    const deltaddl_audit_report *report;
    succeeds(deltaddl_erase(db, "t", &options, &report));
    run("UPDATE t SET added = 1; RESTORE t TO VERSION AS OF 1; VACUUM t");
}
