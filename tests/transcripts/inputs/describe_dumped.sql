DESCRIBE sales.orders;
SHOW TBLPROPERTIES sales.orders;
DESCRIBE customers;
SHOW TBLPROPERTIES customers (delta.columnMapping.mode);
SHOW TBLPROPERTIES customers (delta.minReaderVersion);
SHOW TBLPROPERTIES customers (delta.minWriterVersion);
SHOW TBLPROPERTIES plain;
