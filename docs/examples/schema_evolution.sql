-- Four ways in which a table with rows changes its shape.

CREATE OR REPLACE TABLE orders (order_id INT, amount STRING)
TBLPROPERTIES ('delta.enableTypeWidening' = 'true');
INSERT INTO orders VALUES (1, '10.50'), (2, '4');

-- Add a column, fill it in, and then require it.
ALTER TABLE orders ADD COLUMN currency STRING;
UPDATE orders SET currency = 'EUR' WHERE currency IS NULL;
ALTER TABLE orders ALTER COLUMN currency SET NOT NULL;

-- Widen a type. The files stay as they are.
ALTER TABLE orders ALTER COLUMN order_id TYPE BIGINT;

-- Let an INSERT add what the table lacks.
SET spark.databricks.delta.schema.autoMerge.enabled = true;
INSERT INTO orders SELECT 3000000000, '7', 'USD', 1.5 AS discount;

-- Any other change of type rebuilds the table.
CREATE OR REPLACE TABLE orders AS
SELECT order_id, CAST(amount AS DECIMAL(8, 2)) AS amount, currency, discount FROM orders;

SELECT * FROM orders ORDER BY order_id;
