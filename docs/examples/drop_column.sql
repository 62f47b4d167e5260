-- Drop and rename columns. Run it with: ./dev run docs/examples/drop_column.sql

CREATE OR REPLACE TABLE my_cool_table (language STRING, num_speakers STRING);

-- Column mapping lets a column's name change, or go, while the data files stay as they are.
ALTER TABLE `my_cool_table` SET TBLPROPERTIES (
  'delta.columnMapping.mode' = 'name', 'delta.minReaderVersion' = '2', 'delta.minWriterVersion' = '5');
ALTER TABLE `my_cool_table` DROP COLUMN language;
DESCRIBE my_cool_table;

-- A path steps through a map with key and value, and through an array with element.
CREATE OR REPLACE TABLE nested_table1 (
  id INT,
  data MAP<INT, MAP<STRUCT<c: INT, d: STRING>, STRUCT<a: INT, b: STRING>>>)
TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
ALTER TABLE nested_table1 DROP COLUMNS (data.value.key.d, data.value.value.a);
DESCRIBE nested_table1;

CREATE OR REPLACE TABLE nested_table2 (id INT, data ARRAY<ARRAY<STRUCT<a: INT, b: STRING>>>)
TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
ALTER TABLE nested_table2 DROP COLUMN data.element.element.a;
DESCRIBE nested_table2;

-- A table can also be named by its folder. This placeholder always holds the warehouse's.
-- As on Spark, CREATE OR REPLACE would keep a table that is there. REPLACE starts it afresh.
CREATE TABLE IF NOT EXISTS delta.`${spark.sql.warehouse.dir}/tables/tmp` (col1 STRING);
REPLACE TABLE delta.`${spark.sql.warehouse.dir}/tables/tmp` (col1 STRING, col2 STRING)
TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
ALTER TABLE delta.`${spark.sql.warehouse.dir}/tables/tmp` RENAME COLUMN col1 TO `col 1`;
DESCRIBE delta.`${spark.sql.warehouse.dir}/tables/tmp`;
