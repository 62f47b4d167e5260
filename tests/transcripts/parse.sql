-- $ deltaddl parse --keep-going parse.sql
-- $ deltaddl parse --format json -c "DROP TABLE"
-- $ test ! -e warehouse
ALTER TABLE sales.t DROP COLUMNS (data.element.a, `col 1`);
ALTER TABLE delta.`/tables/tmp` RENAME COLUMN col1 TO `col 1`;
ALTER TABLE t SET TBLPROPERTIES (delta.columnMapping.mode = 'name');
ALTER TABLE t RENAME COLUMN a b;
ALTER TABEL t DROP COLUMN a;
COMMENT ON TABLE t IS 'never closed
