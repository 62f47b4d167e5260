-- A dropped column is hidden, not rewritten: earlier versions still show it.

CREATE OR REPLACE TABLE languages (language STRING, num_speakers STRING);
INSERT INTO languages VALUES ('English', '1.5'), ('Mandarin', '1.1'), ('Hindi', '0.6');

ALTER TABLE languages SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name');
ALTER TABLE languages DROP COLUMN language;

SELECT * FROM languages;
SELECT * FROM languages VERSION AS OF 1;
