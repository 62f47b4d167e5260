-- Scripts, each under a heading, with a statement on each line. Both engines must give the same answers.

-- grouping
CREATE TEMP VIEW v AS SELECT * FROM VALUES (1, 'a', 1.50, 1.5D, true), (2, 'a', NULL, -0.0D, false), (3, NULL, 2.25, 0.0D, NULL), (4, 'b', 2.25, double('NaN'), true), (NULL, NULL, 0.01, NULL, true) AS t(i, s, d, r, b)
SELECT count(*), count(i), count(DISTINCT s), count(i, s), count(DISTINCT d, s), sum(i), sum(d), sum(DISTINCT d), avg(i), avg(d), mean(r), min(s), max(r), min(b) FROM v
SELECT count(*), sum(i), avg(d), max(s), count_if(b), bool_and(b), first(i), collect_list(i) FROM v WHERE false
SELECT s, count(*) FROM v WHERE false GROUP BY s
SELECT s, count(1) AS n, sum(i) + 1 FROM v GROUP BY s HAVING n > 1 ORDER BY s DESC
SELECT r, count(*) FROM v GROUP BY r
SELECT DISTINCT r FROM v
SELECT i % 2 AS parity, max(d) FROM v GROUP BY parity ORDER BY max(i)
SELECT upper(s), b, count(*) FROM v GROUP BY 1, 2
SELECT s, sum(i) FROM v GROUP BY ALL ORDER BY ALL
SELECT count_if(i > 1), bool_and(b), bool_or(b), every(i > 0), some(i > 9), any(b) FROM v
SELECT first(d) AS a, last(i) AS b, last(i, true) AS c, any_value(s) AS d, first_value(s, false) AS e, last(s) IGNORE NULLS AS f FROM v
SELECT max_by(s, i), min_by(i, d), max_by(d, -i), collect_list(s), sort_array(collect_set(d)) AS ds, array_agg(i) AS a FROM v
SELECT count(*) FILTER (WHERE b) AS n, sum(i) FILTER (WHERE s = 'a') AS total, avg(i) FILTER (WHERE i > 2) AS mean FROM v
SELECT sum('1'), avg(NULL), sum(NULL), sum(1.5F), avg(1Y), count(NULL) FROM v
SELECT avg(CAST(d AS DECIMAL(38,2))) AS a, sum(CAST(d AS DECIMAL(38,10))) AS b, avg(CAST(d AS DECIMAL(38,36))) AS c FROM v
SELECT sum(9223372036854775807) FROM v
SELECT sum(b) FROM v
SELECT max(map(1, i)) FROM v
SELECT s, i FROM v GROUP BY s
SELECT i, count(*) FROM v
SELECT s FROM v GROUP BY s HAVING i > 1
SELECT s FROM v GROUP BY s ORDER BY i
SELECT count(*) FROM v GROUP BY 1
SELECT count(*) FROM v GROUP BY 2
SELECT max(count(*)) FROM v
SELECT 1 FROM v WHERE count(*) > 1
SELECT 1 AS one FROM v HAVING count(*) > 1
SELECT count(*) FROM v GROUP BY array(b), struct(s)
SELECT upper(DISTINCT s) FROM v

-- ordering and limits
CREATE TEMP VIEW v AS SELECT * FROM VALUES (1, 'b', 1.5D), (2, 'B', double('NaN')), (3, NULL, -1D), (4, 'é', NULL) AS t(i, s, r)
SELECT i FROM v ORDER BY s
SELECT i FROM v ORDER BY r DESC
SELECT i FROM v ORDER BY s NULLS LAST LIMIT 2 OFFSET 1
SELECT -i AS i FROM v ORDER BY i
SELECT i AS j, j + 1 AS k FROM v ORDER BY k DESC NULLS FIRST LIMIT 1 + 1
SELECT i FROM v ORDER BY 2
SELECT i FROM v ORDER BY map(1, i)
SELECT DISTINCT i % 2 AS p FROM v ORDER BY p
SELECT i FROM v ORDER BY i LIMIT ALL
SELECT i FROM v LIMIT 0
SELECT i FROM v LIMIT -1
SELECT i FROM v LIMIT NULL
SELECT i FROM v LIMIT '1'
SELECT i FROM v WHERE NULL
SELECT i FROM v WHERE 1
SELECT * FROM (SELECT i FROM v ORDER BY i DESC LIMIT 2) WHERE i < 4
SELECT * EXCEPT (r) FROM v WHERE i <> 2 AND 1 / (i - 2) > 0

-- unions, views and common tables
SELECT 1 AS a UNION SELECT 1.0 UNION ALL SELECT 1
SELECT 1 AS a, 'x' AS b UNION ALL SELECT '2', NULL ORDER BY a DESC
SELECT 1 UNION SELECT true
SELECT 1 UNION SELECT 1, 2
SELECT named_struct('a', 1) AS s UNION ALL SELECT named_struct('b', 2)
VALUES (1, NULL), (2.5, 'a')
VALUES (1), ('a')
VALUES (1), (1, 2)
SELECT * FROM VALUES 1, 2 AS t(x) WHERE t.x > 1
WITH a AS (SELECT 1 AS x), b(y) AS (SELECT x + 1 FROM a) SELECT * FROM b UNION ALL SELECT * FROM a
WITH a AS (SELECT 1 AS x) SELECT * FROM (WITH a AS (SELECT 2 AS x) SELECT x FROM a)
WITH a AS (SELECT 1), a AS (SELECT 2) SELECT * FROM a
SELECT x FROM (SELECT 1 AS x, 2 AS x)
SELECT s.* FROM (SELECT named_struct('a', 1, 'b', 'x') AS s)
SELECT * FROM range(3)
SELECT id * 2 AS twice FROM range(10, 0, -4) WHERE id > 2
SELECT count(*), sum(x) FROM range(1, 5000) AS r(x)
SELECT * FROM range(5, 1)
SELECT * FROM range(1, 5, 0)
SELECT r.id FROM range(0, 3, 1, 2) r

-- names of columns
CREATE TEMP VIEW v AS SELECT 1 AS i, 'a' AS s, 1.5 AS d, named_struct('x', 1, 'y', named_struct('z', 2)) AS n, array(1) AS a, map('k', 1) AS m, DATE '2024-01-01' AS t
SELECT I, v.s, N.X, n.y.z, a[0], m['k'], m.k FROM v
SELECT 1, 1L, 1.50, 1e2, 1.5F, -1, 'a', NULL, true, DATE '2024-01-01', X'01' FROM v
SELECT i + 1, i / 2, -i, i % 2, i div 2, i * d, i & 1, ~i, s || 'x', n.x + 1 FROM v
SELECT i = 1, i == 1, i != 1, i <=> 1, NOT i > 1, i IS NULL, i IS NOT NULL, i > 0 AND i < 2 FROM v
SELECT i IN (1, 2), i NOT IN (1), s LIKE 'a%', s NOT LIKE 'a', i BETWEEN 1 AND 2 FROM v
SELECT CASE WHEN i = 1 THEN 'a' ELSE 'b' END, CASE i WHEN 1 THEN 2 END, if(i = 1, 1, 2), coalesce(s, 'x'), nvl(i, 0) FROM v
SELECT CAST(i AS STRING), CAST(i + 1 AS long), CAST(n.x AS STRING), try_cast(s AS INT), CAST(1 AS decimal(5, 2)), string(i) FROM v
SELECT UPPER(s), length(s), substring(s, 1, 1), substr(s, 1), concat(s, s), trim(s), round(d), round(d, 1), floor(d), ceil(d), abs(i), pow(i, 2), size(a), year(t), date_add(t, 1) FROM v
SELECT array(i), map(s, i), struct(i, s), named_struct('a', i), split(s, ','), lpad(s, 2), replace(s, 'a'), regexp_replace(s, 'a', 'b') FROM v
SELECT count(*), COUNT(DISTINCT i), sum(n.x), max(i) - min(i), first(i) FROM v
