-- Drop fields from inside maps and arrays, and see the rows afterwards.

CREATE OR REPLACE TABLE nested_table1 (
  id INT,
  data MAP<INT, MAP<STRUCT<c: INT, d: STRING>, STRUCT<a: INT, b: STRING>>>);
INSERT INTO nested_table1 SELECT 111 AS id, map(2, map(struct(4, 'aaa'), struct(5, 'bbb'))) AS data;
ALTER TABLE nested_table1 SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
ALTER TABLE nested_table1 DROP COLUMNS (data.value.key.d, data.value.value.a);
SELECT * FROM nested_table1;

CREATE OR REPLACE TABLE nested_table2 (id INT, data ARRAY<ARRAY<STRUCT<a: INT, b: STRING>>>);
INSERT INTO nested_table2 SELECT 111 AS id, array(array(struct(4, 'aaa'), struct(5, 'bbb'))) AS data;
ALTER TABLE nested_table2 SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
ALTER TABLE nested_table2 DROP COLUMN data.element.element.a;
SELECT * FROM nested_table2;
