CREATE TABLE t (id INT, language STRING, a INT, b INT, p STRING) PARTITIONED BY (p);
ALTER TABLE t DROP COLUMN language;
ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
ALTER TABLE t DROP COLUMN langauge;
ALTER TABLE t DROP COLUMN LANGUAGE;
ALTER TABLE t DROP COLUMN IF EXISTS language;
ALTER TABLE t DROP COLUMNS (a, a);
ALTER TABLE t DROP COLUMNS IF EXISTS (a, missing, b);
ALTER TABLE t DROP COLUMN p;
DESCRIBE t;

CREATE TABLE nested (
  data ARRAY<ARRAY<STRUCT<a: INT, b: STRING>>>,
  m MAP<STRUCT<c: INT, d: INT>, STRUCT<element: INT, value: INT>>)
TBLPROPERTIES (delta.columnMapping.mode = 'name');
ALTER TABLE nested DROP COLUMN data.item.item.a;
ALTER TABLE nested DROP COLUMN data.element.element.a;
ALTER TABLE nested DROP COLUMN data.element;
ALTER TABLE nested DROP COLUMN m.key;
ALTER TABLE nested DROP COLUMNS (m.key.d, m.value.value);
ALTER TABLE nested DROP COLUMN m.key.c.x;
ALTER TABLE nseted DROP COLUMN m;
DESCRIBE nested;
