-- A query reads only the columns that it needs, and only the files that may hold its rows.

CREATE OR REPLACE TABLE sales (
  day DATE, country STRING, amount INT, customer STRUCT<name: STRING, tier: INT>)
PARTITIONED BY (day);
INSERT INTO sales VALUES
  ('2024-01-01', 'KR', 10, ('first', 1)), ('2024-01-01', 'US', 7, ('second', 2)),
  ('2024-01-02', 'KR', 4, ('third', 2));
INSERT INTO sales VALUES ('2024-01-02', 'US', 9, ('fourth', 1));

-- country is read although it is not selected, and the view's * costs nothing.
CREATE OR REPLACE VIEW korean_sales AS SELECT * FROM sales WHERE country = 'KR';
EXPLAIN SELECT sum(amount) FROM korean_sales;

-- The partition rules out one file, and the statistics another.
EXPLAIN ANALYZE SELECT customer.tier FROM korean_sales WHERE day = '2024-01-02';
