-- deltaddl-ignore protocol-upgrade, random-file-prefixes: every client was upgraded first
ALTER TABLE sales.orders SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
