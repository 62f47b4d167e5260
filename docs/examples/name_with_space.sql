-- With column mapping, a name may hold spaces and other characters that Parquet readers refuse.

CREATE OR REPLACE TABLE pairs (col1 STRING, col2 STRING);
INSERT INTO pairs VALUES ('a', 'b');

ALTER TABLE pairs SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
ALTER TABLE pairs RENAME COLUMN col1 TO `col 1`;
INSERT INTO pairs (col2, `col 1`) VALUES ('d', 'c');

SELECT `col 1`, col2 FROM pairs ORDER BY `col 1`;
