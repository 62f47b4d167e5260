-- deltaddl-ignore breaks-streaming: nothing streams from this table
ALTER TABLE sales.orders RENAME COLUMN amount TO net_amount;
