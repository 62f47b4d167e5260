-- deltaddl-ignore breaks-streaming: nothing streams from this table
ALTER TABLE sales.orders DROP COLUMN card_number;
