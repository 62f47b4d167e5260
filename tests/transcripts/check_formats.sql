-- $ sed 1,5d check_formats.sql > 'a,b: 50%.sql'; printf 'SELECT `\033[31mred\r`;\n' >> 'a,b: 50%.sql'
-- $ deltaddl check a,b*
-- $ deltaddl check --format json a,b*
-- $ deltaddl check --format github a,b*
-- $ deltaddl check --format sarif a,b* | sed 's/"deltaddl","version":"[^"]*"/"deltaddl"/'
SELECT `"quoted" \ \[link](0) {0} 100%
::error::second line`;
CREATE TABLE t (`größe` INT) TBLPROPERTIES (delta.columnMapping.mode = 'name');
CREATE VIEW v AS SELECT `größe` FROM t;
ALTER TABLE t RENAME COLUMN `größe` TO size;
