CREATE TABLE sales.orders (
  order_id BIGINT NOT NULL,
  country STRING,
  amount DECIMAL(10, 2),
  card_number STRING
) PARTITIONED BY (country);

CREATE VIEW sales.revenue AS
SELECT country, sum(amount) AS total FROM sales.orders GROUP BY country;
