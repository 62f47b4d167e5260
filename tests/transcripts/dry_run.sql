-- $ deltaddl -c "CREATE TABLE t (id INT, s STRUCT<a: INT, b: INT>)"
-- $ deltaddl --dry-run dry_run.sql
-- $ deltaddl --dry-run --format json -c "ALTER TABLE t ALTER COLUMN id COMMENT 'x'"
-- $ deltaddl -c "SHOW TABLES; DESCRIBE t"
ALTER TABLE t SET TBLPROPERTIES (delta.columnMapping.mode = 'name');
ALTER TABLE t DROP COLUMN s.a;
ALTER TABLE t RENAME COLUMN id TO key;
CREATE TABLE u (a INT NOT NULL);
DROP TABLE t;
SHOW TABLES;
