-- $ deltaddl --keep-going formats.sql
-- $ deltaddl --keep-going --warehouse json --format json formats.sql
-- $ deltaddl --keep-going --warehouse csv --format csv formats.sql
-- $ deltaddl -c 'ALTER TABLE t ALTER c COMMENT "no \u001B[31m colour"; DESCRIBE t'
CREATE TABLE t (`名前` STRING COMMENT '😀 and é', b DECIMAL(5, 2) COMMENT 'a "b",\nc', c INT COMMENT '')
TBLPROPERTIES (delta.columnMapping.mode = 'name');
DESCRIBE t;
ALTER TABLE t DROP COLUMNS (`名前`, `名字`);
ALTER TABLE t DROP;
