-- Scripts, each under a heading, with a statement on each line. Both engines must give the same answers, and make the
-- same commits.

-- values that do not suit their column
CREATE TABLE t (i INT, s STRING, d DECIMAL(4,1), t DATE, b BOOLEAN)
INSERT INTO t VALUES ('1', 2, 1.25, '2024-01-01', 'true')
INSERT INTO t VALUES (1.9, true, 1e1, TIMESTAMP '2024-01-01 10:00:00', NULL), (2, false, 2, NULL, NULL)
INSERT INTO t VALUES (1, 1, 1, NULL, NULL), (2, 'x', 2, NULL, NULL)
INSERT INTO t VALUES (1, 1, 1, NULL, NULL), (2, 2.50, 2, NULL, NULL)
INSERT INTO t VALUES ('x', NULL, NULL, NULL, NULL)
INSERT INTO t VALUES (3000000000, NULL, NULL, NULL, NULL)
INSERT INTO t VALUES (1, NULL, 1000, NULL, NULL)
INSERT INTO t VALUES (true, NULL, NULL, NULL, 1)
INSERT INTO t VALUES (1, NULL, NULL, 5, NULL)
INSERT INTO t VALUES (1, array(1), NULL, NULL, NULL)
INSERT INTO t (i) VALUES ('7')
INSERT INTO t (i) VALUES (3000000000)
INSERT INTO t (b) VALUES (1)
INSERT INTO t (i, i) VALUES (1, 2)
INSERT INTO t (nope) VALUES (1)
INSERT INTO t (i, s) VALUES (1)
INSERT INTO t (i) VALUES (1, 2)
INSERT INTO t VALUES (1)
INSERT INTO t (i) VALUES (max(1))
INSERT INTO t VALUES (1, 'a', 1, NULL, true, 6)
INSERT INTO t BY NAME SELECT 'n' AS S, 8 AS i
INSERT INTO t BY NAME SELECT 8 AS i, 1 AS nope
INSERT INTO t BY NAME SELECT 8 AS i, 9 AS i
UPDATE t SET i = 'x'
UPDATE t SET i = 3000000000
UPDATE t SET d = 1000
UPDATE t SET t = 1
UPDATE t SET i = 1, i = 2
UPDATE t SET i = max(i)
UPDATE t SET nope = 1
DELETE FROM t WHERE i
DELETE FROM t WHERE rand() > 2
SELECT * FROM t

-- CHAR and VARCHAR
CREATE TABLE t (id INT, c CHAR(3), v VARCHAR(3), n STRUCT<c: CHAR(2), v: VARCHAR(2)>, a ARRAY<VARCHAR(2)>)
INSERT INTO t VALUES (1, 'a', 'é', struct('x', 'y'), array('z'))
INSERT INTO t VALUES (2, 'ab    ', 'ab    ', NULL, NULL)
INSERT INTO t (id, c, v) VALUES (3, 'ab    ', 'ab    ')
INSERT INTO t VALUES (4, 'abcd', NULL, NULL, NULL)
INSERT INTO t VALUES (5, NULL, 'abcd', NULL, NULL)
INSERT INTO t VALUES (6, NULL, NULL, struct('x', 'long'), NULL)
INSERT INTO t VALUES (7, NULL, NULL, NULL, array('long'))
SELECT *, length(c), c || '|' FROM t
SELECT id, c = 'a', c = 'a     ', c IN ('a', 'b'), c > 'a', c LIKE 'a', c = v, n.c = 'x', c = n.c, v = 'é ' FROM t
SELECT id FROM t WHERE c = 'a'
UPDATE t SET v = 'long' WHERE id = 1
UPDATE t SET c = 'q', v = 'q    ' WHERE id = 1
UPDATE t SET c = 'q' WHERE id = 1
SELECT * FROM t
CREATE TABLE u AS SELECT c, v, upper(v) AS w FROM t
INSERT INTO u VALUES ('a', 'long', 'long')

-- fields of structs
CREATE TABLE t (id INT, s STRUCT<a: INT, b: INT>, l ARRAY<STRUCT<a: INT, b: INT>>, m MAP<INT, STRUCT<a: INT, b: INT>>)
INSERT INTO t VALUES (1, named_struct('b', 1, 'a', 2), array(named_struct('b', 1, 'a', 2)), map(0, named_struct('b', 1, 'a', 2)))
INSERT INTO t (id, s, l, m) VALUES (2, named_struct('b', 1, 'a', 2), array(named_struct('b', 1, 'a', 2)), map(0, named_struct('b', 1, 'a', 2)))
INSERT INTO t (id, s) VALUES (3, named_struct('b', 1, 'a', 2))
INSERT INTO t BY NAME SELECT 4 AS id, named_struct('b', 1, 'a', 2) AS s, array(named_struct('b', 1, 'a', 2)) AS l
INSERT INTO t (id, s) VALUES (5, struct(1, 2))
INSERT INTO t (id, s) VALUES (6, named_struct('b', 1L, 'a', 2L))
INSERT INTO t BY NAME SELECT 7 AS id, named_struct('b', 1) AS s
INSERT INTO t BY NAME SELECT 8 AS id, struct(1, 2) AS s
INSERT INTO t SELECT 12 AS id, named_struct('b', 1, 'a', 2) AS s, l, m FROM t WHERE id = 1
INSERT INTO t SELECT 13L AS id, named_struct('b', 1, 'a', 2) AS s, l, m FROM t WHERE id = 1
INSERT INTO t VALUES (14, struct(1, 2), NULL, NULL), (15, named_struct('a', 1, 'b', 2), NULL, NULL)
INSERT INTO t VALUES (9, struct(1), NULL, NULL)
INSERT INTO t VALUES (10, struct(1, 2, 3), NULL, NULL)
INSERT INTO t VALUES (11, 1, NULL, NULL)
SELECT * FROM t
UPDATE t SET s = named_struct('b', 3, 'a', 4), l = array(named_struct('b', 3, 'a', 4)), m = map(1, named_struct('b', 3, 'a', 4)) WHERE id = 1
UPDATE t SET s = struct(5, 6) WHERE id = 2
UPDATE t SET s = named_struct('b', 7) WHERE id = 3
UPDATE t SET s = named_struct('a', 7, 'b', 8, 'c', 9) WHERE id = 3
UPDATE t SET s = NULL WHERE id = 4
UPDATE t SET s.a = s.b, s.b = 0 WHERE id IN (1, 4)
UPDATE t SET s.a = 1, s = NULL
UPDATE t SET l.a = 1
SELECT * FROM t

-- NOT NULL
CREATE TABLE t (id INT NOT NULL, s STRUCT<a: INT NOT NULL, b: INT>)
INSERT INTO t VALUES (1, struct(1, 2))
INSERT INTO t VALUES (2, NULL)
INSERT INTO t VALUES (3, struct(NULL, 2))
INSERT INTO t VALUES (NULL, struct(1, 2))
INSERT INTO t (id) VALUES (4)
INSERT INTO t (s) VALUES (named_struct('a', 1, 'b', 2))
UPDATE t SET s = NULL
UPDATE t SET id = NULL
SELECT * FROM t

-- statements that touch no row
CREATE TABLE t (id INT, p INT) PARTITIONED BY (p)
INSERT INTO t SELECT 1, 1 WHERE false
INSERT OVERWRITE t SELECT 1, 1 WHERE false
DELETE FROM t
INSERT INTO t VALUES (1, 1), (2, 1), (3, 2), (4, NULL)
UPDATE t SET id = 0 WHERE id = 9
DELETE FROM t WHERE id = 9
UPDATE t SET p = 2 WHERE id < 2
DELETE FROM t WHERE p = 2
DELETE FROM t WHERE id = 2
DELETE FROM t
SELECT * FROM t

-- overwriting
CREATE TABLE t (id INT, p STRING, q INT) PARTITIONED BY (p, q)
INSERT INTO t VALUES (1, 'a', 1), (2, 'a', 2), (3, 'b', 1), (4, '', NULL)
INSERT INTO t PARTITION (p = 'c', q) VALUES (5, 1)
INSERT OVERWRITE t PARTITION (p = 'a', q) VALUES (6, 3)
INSERT INTO t PARTITION (id = 1) VALUES ('a', 1)
INSERT INTO t PARTITION (p = 'a') (id, p) VALUES (1, 'b')
INSERT INTO t REPLACE WHERE id = 3 VALUES (3, 'd', 1)
INSERT INTO t REPLACE WHERE p = 'c' VALUES (7, 'x', 1)
SELECT * FROM t
SET spark.sql.sources.partitionOverwriteMode = dynamic
INSERT OVERWRITE t VALUES (8, 'c', 1), (9, NULL, NULL)
INSERT OVERWRITE t PARTITION (p = 'a', q) VALUES (10, 4)
SELECT * FROM t
CREATE TABLE u AS SELECT 1 AS id
INSERT OVERWRITE u VALUES (2)
SELECT * FROM u

-- append-only
CREATE TABLE t (id INT) TBLPROPERTIES (delta.appendOnly = true)
DELETE FROM t
UPDATE t SET id = 1
INSERT OVERWRITE t VALUES (1)
INSERT OVERWRITE t VALUES (2)
INSERT INTO t REPLACE WHERE id = 5 VALUES (5)
CREATE OR REPLACE TABLE t TBLPROPERTIES (delta.appendOnly = true) AS SELECT 3 AS id
CREATE OR REPLACE TABLE t (id INT) TBLPROPERTIES (delta.appendOnly = true)
CREATE OR REPLACE TABLE t AS SELECT 4 AS id
SELECT * FROM t

-- replacing a mapped table that has a change feed
CREATE TABLE t (a INT, b INT) TBLPROPERTIES (delta.enableChangeDataFeed = true, delta.columnMapping.mode = 'name')
INSERT INTO t VALUES (1, 2)
CREATE OR REPLACE TABLE t TBLPROPERTIES (delta.enableChangeDataFeed = true, delta.columnMapping.mode = 'name') AS SELECT b FROM t
CREATE OR REPLACE TABLE t (c INT) TBLPROPERTIES (delta.enableChangeDataFeed = true, delta.columnMapping.mode = 'name')
ALTER TABLE t UNSET TBLPROPERTIES (delta.columnMapping.mode)
CREATE OR REPLACE TABLE t TBLPROPERTIES (delta.enableChangeDataFeed = true, delta.columnMapping.mode = 'name') AS SELECT 5 AS a
SELECT * FROM t

-- defaults
CREATE TABLE t (id INT, s STRING DEFAULT 'x', n INT NOT NULL DEFAULT 1 + 1) TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')
INSERT INTO t VALUES (1, DEFAULT, DEFAULT), (DEFAULT, 'y', 3)
INSERT INTO t (id) VALUES (2)
INSERT INTO t VALUES (3)
INSERT INTO t SELECT 4, DEFAULT, 4
INSERT INTO t BY NAME SELECT 6 AS id
UPDATE t SET s = DEFAULT, n = DEFAULT WHERE id IS NULL
SELECT * FROM t

-- merging schemas
CREATE TABLE t (id INT, s STRUCT<a: INT>, l ARRAY<STRUCT<a: INT>>)
SET spark.databricks.delta.schema.autoMerge.enabled = true
INSERT INTO t SELECT 1, named_struct('a', 1, 'b', 'x'), NULL, 'e' AS extra
INSERT INTO t BY NAME SELECT 8 AS id, array(named_struct('c', 1.5, 'a', 8)) AS l
INSERT INTO t BY NAME SELECT 2 AS id, named_struct('z', 9, 'b', 'x', 'a', 2) AS s, 1L AS more
INSERT INTO t BY NAME SELECT 3 AS id, named_struct('b', 'y') AS s
INSERT INTO t (id, nope) VALUES (4, 4)
INSERT INTO t (id, s) VALUES (5, named_struct('a', 5, 'b', 'y', 'z', 5, 'w', 5))
INSERT INTO t VALUES (6)
INSERT INTO t BY NAME SELECT 7L AS id
SELECT * FROM t

-- tables from queries
CREATE TABLE a AS SELECT 1 + 1
CREATE TABLE b AS SELECT 1 AS x, 2 AS X
CREATE TABLE c (x INT) AS SELECT 1 AS x
CREATE TABLE d PARTITIONED BY (p) AS SELECT 'k' AS p, id, array(id) AS l FROM range(3)
CREATE TABLE e PARTITIONED BY (p) AS SELECT 1 AS p
CREATE TABLE f AS SELECT 1 / 0 AS x
CREATE TABLE g AS SELECT INTERVAL 1 DAY AS x
CREATE TABLE IF NOT EXISTS d AS SELECT 1 AS x
INSERT INTO d SELECT p, id + 3, l FROM d
SELECT * FROM d
SELECT * FROM f
CREATE TABLE h (id INT NOT NULL COMMENT 'key', s STRUCT<a: INT NOT NULL COMMENT 'part'>, n INT COMMENT 'note') TBLPROPERTIES (delta.columnMapping.mode = 'name')
CREATE TABLE i AS SELECT id, s, s.a, n AS m, n + 1 AS o, array(1) AS l, map(1, 2) AS p, struct(1 AS q) AS r FROM h

-- time travel
CREATE TABLE t AS SELECT 1 AS id
INSERT INTO t VALUES (2)
SELECT * FROM t VERSION AS OF 0
SELECT * FROM t VERSION AS OF 9
SELECT * FROM t TIMESTAMP AS OF '2001-01-01'
SELECT * FROM t TIMESTAMP AS OF '2999-01-01'
SELECT * FROM t TIMESTAMP AS OF 'x'
SELECT * FROM t TIMESTAMP AS OF id
CREATE TEMP VIEW v AS SELECT * FROM t
SELECT * FROM v VERSION AS OF 0
INSERT OVERWRITE t SELECT * FROM t VERSION AS OF 0
SELECT * FROM t
