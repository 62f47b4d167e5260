CREATE TABLE t (a INT) TBLPROPERTIES (team = 'data');
ALTER TABLE t SET TBLPROPERTIES (delta.appendOnly = true, 'delta.logRetentionDuration' = '60 days');
ALTER TABLE t SET TBLPROPERTIES ('delta.apendOnly' = 'true');
ALTER TABLE t SET TBLPROPERTIES ('delta.appendOnly' = 'yes');
ALTER TABLE t SET TBLPROPERTIES ('delta.logRetentionDuration' = '2 months');
ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'id');
ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.maxColumnId' = '9');
ALTER TABLE t SET TBLPROPERTIES ('delta.feature.deletionVector' = 'supported');
ALTER TABLE t SET TBLPROPERTIES ('a' = '1', 'a' = '2');
ALTER TABLE t UNSET TBLPROPERTIES IF EXISTS ('team', 'missing');
SHOW TBLPROPERTIES t;
SHOW TBLPROPERTIES t ('delta.appendOnly');

ALTER TABLE t SET TBLPROPERTIES (delta.columnMapping.mode = 'name');
ALTER TABLE t SET TBLPROPERTIES (delta.columnMapping.mode = 'none');

SET spark.databricks.delta.properties.defaults.enableDeletionVectors = true;
CREATE TABLE f (a INT) TBLPROPERTIES ('delta.feature.checkConstraints' = 'supported');
ALTER TABLE f DROP FEATURE checkConstraints;
ALTER TABLE f DROP FEATURE deletionVectors;
ALTER TABLE f DROP FEATURE rowTracking;
SHOW TBLPROPERTIES f;
