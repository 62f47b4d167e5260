-- Databricks notebook source
-- MAGIC %md
-- MAGIC # A title; with a semicolon

-- COMMAND ----------

CREATE TABLE t (a INT)

-- COMMAND ----------

-- MAGIC %python
-- MAGIC print("hello")

-- COMMAND ----------

-- MAGIC %sql
-- MAGIC ALTER TABLE t ADD COLUMN b INT;
-- MAGIC ALTER TABLE t ADD COLUMN b INT

-- COMMAND ----------

-- MAGIC %run ./other
