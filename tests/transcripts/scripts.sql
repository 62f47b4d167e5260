-- $ deltaddl --keep-going inputs/notebook.sql
-- $ printf '\357\273\277;;CREATE\302\240TABLE w (a INT)\r\nGO\r\nDROP TABLE w' | deltaddl
-- $ printf 'DROP TABLE caf\351' | deltaddl
-- $ deltaddl --var name=u --var type=INT --var who=Ann scripts.sql
-- $ deltaddl --var name=v scripts.sql
CREATE TABLE ${name} (a {{ type }} COMMENT 'by ${who}');
DESCRIBE ${name};
ALTER TABLE ${name} ADD COLUMNS (b ${type}, a ${type});
