-- $ deltaddl exit_status.sql
-- $ deltaddl --warehouse other --keep-going < exit_status.sql
-- $ deltaddl -c ''
-- $ deltaddl --warehouse untouched exit_status.sql missing.sql
-- $ deltaddl --format json missing.sql
-- $ deltaddl dump --warehouse untouched
-- $ deltaddl inputs
-- $ deltaddl 'SHOW TABLES'
-- $ deltaddl chek inputs
-- $ deltaddl --warehouse other://place -c 'SHOW TABLES'
-- $ deltaddl --dryrun
-- $ deltaddl --format yaml
-- $ deltaddl --var name
-- $ deltaddl --dialect hive
-- $ deltaddl --strict
-- $ deltaddl -c 'SHOW TABLES' exit_status.sql
-- $ deltaddl -c 'SHOW TABLES' > /dev/full
-- $ deltaddl --version
-- $ deltaddl --help | head -1
CREATE TABLE t (a INT);
DROP TABLE u;
DROP TABLE t;
