-- $ deltaddl --keep-going --dialect spark dialect.sql
-- $ deltaddl --keep-going --warehouse databricks dialect.sql
CREATE TABLE t (a INT NOT NULL, b INT);
ALTER TABLE t ALTER COLUMN b SET NOT NULL;
ALTER TABLE t ADD CONSTRAINT pk PRIMARY KEY (a);
ALTER TABLE t CLUSTER BY AUTO;
ALTER TABLE t SET TAGS ('a' = 'b');
ALTER TABLE t SET TBLPROPERTIES ('delta.targetFileSize' = '100mb');
CREATE CATALOG main;
CREATE VIEW v AS SELECT a + 1 FROM t;
