"""Spark and deltaddl take turns with one table, under each table feature."""

from dataclasses import dataclass

import pytest


@dataclass
class Kind:
    layout: str = ""
    properties: str = ""
    delta_rs_reads: bool = True

    def create(self, *more):
        properties = ", ".join(filter(None, [self.properties, *more]))
        columns = "id INT, region STRING, secret STRING, address STRUCT<city: STRING, zip: INT>"
        return f"CREATE TABLE {{t}} ({columns}) USING DELTA {self.layout} TBLPROPERTIES ({properties})"


KINDS = {
    "plain": Kind(),
    "partitioned": Kind(layout="PARTITIONED BY (region)"),
    "clustered": Kind(layout="CLUSTER BY (region, id)"),
    "deletion vectors": Kind(properties="delta.enableDeletionVectors = true"),
    "change data feed": Kind(properties="delta.enableChangeDataFeed = true"),
    "row tracking": Kind(properties="delta.enableRowTracking = true"),
    "in-commit timestamps": Kind(properties="delta.enableInCommitTimestamps = true"),
    "v2 checkpoints": Kind(properties="delta.checkpointPolicy = 'v2', delta.checkpointInterval = 4"),
}
each_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)

FIRST_ROWS = (
    "INSERT INTO {t} VALUES "
    "(1, 'eu', 's1', ('Oslo', 150)), (2, 'eu', 's2', ('Rome', 118)), (3, 'us', 's3', ('Reno', 895))"
)


@each_kind
def test_we_alter_a_table_that_spark_wrote(table, kind):
    table.spark(kind.create("team = 'data'"), FIRST_ROWS, "DELETE FROM {t} WHERE id = 2")
    table.deltaddl(
        "ALTER TABLE {t} SET TBLPROPERTIES (delta.columnMapping.mode = 'name')",
        "ALTER TABLE {t} DROP COLUMNS (secret, address.zip)",
        "ALTER TABLE {t} RENAME COLUMN region TO `sales area`",
        "ALTER TABLE {t} RENAME COLUMN address.city TO town",
        "ALTER TABLE {t} ADD COLUMNS (secret STRING AFTER id)",
    )
    assert table.spark_accepts_checksum()
    rows = [
        {"id": 1, "secret": None, "sales area": "eu", "address": {"town": "Oslo"}},
        {"id": 3, "secret": None, "sales area": "us", "address": {"town": "Reno"}},
    ]
    assert table.spark_rows() == rows

    table.spark(
        "INSERT INTO {t} VALUES (4, 's4', 'us', named_struct('town', 'Waco'))",
        "ALTER TABLE {t} ADD COLUMN note STRING",
    )
    rows.append({"id": 4, "secret": "s4", "sales area": "us", "address": {"town": "Waco"}})
    rows = [row | {"note": None} for row in rows]
    assert table.spark_rows("SELECT * FROM {t} WHERE `sales area` = 'us'") == rows[1:]
    if kind.delta_rs_reads:
        assert table.delta_rs_rows() == rows


@each_kind
def test_spark_writes_to_a_table_that_we_made(table, kind):
    table.deltaddl(
        kind.create("delta.columnMapping.mode = 'name'"),
        "ALTER TABLE {t} RENAME COLUMN secret TO token",
        "ALTER TABLE {t} ALTER COLUMN address.zip COMMENT 'postal code'",
    )
    table.spark(FIRST_ROWS, "ALTER TABLE {t} RENAME COLUMN address TO home")
    table.deltaddl("ALTER TABLE {t} DROP COLUMN home.city", "ALTER TABLE {t} ALTER COLUMN token AFTER home")
    assert table.spark_accepts_checksum()
    rows = [
        {"id": 1, "region": "eu", "home": {"zip": 150}, "token": "s1"},
        {"id": 2, "region": "eu", "home": {"zip": 118}, "token": "s2"},
        {"id": 3, "region": "us", "home": {"zip": 895}, "token": "s3"},
    ]
    found = table.spark_rows()
    assert found == rows
    assert list(found[0]) == ["id", "region", "home", "token"]
    if kind.delta_rs_reads:
        assert table.delta_rs_rows() == rows
