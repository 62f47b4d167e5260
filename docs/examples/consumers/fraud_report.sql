WITH recent AS (SELECT * FROM sales.orders WHERE order_id > 1000000)
SELECT card_number, count(*) AS orders FROM recent GROUP BY card_number;
