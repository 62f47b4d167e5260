"""What each table feature promises still holds after deltaddl has changed the table."""

import json
from datetime import datetime, timedelta
from decimal import Decimal

import pytest
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

MAPPED = "delta.columnMapping.mode = 'name'"
SPARK_ERRORS = (Py4JJavaError, PySparkException)


@pytest.mark.parametrize("policy", ["classic", "v2"])
def test_table_known_only_from_a_checkpoint(table, policy):
    table.spark(
        "CREATE TABLE {t} (id INT, a STRING, b STRING) USING DELTA CLUSTER BY (id) "
        f"TBLPROPERTIES ({MAPPED}, delta.checkpointPolicy = '{policy}', delta.checkpointInterval = 2)",
        "INSERT INTO {t} VALUES (1, 'a1', 'b1')",
        "INSERT INTO {t} VALUES (2, 'a2', 'b2')",
    )
    table.rely_on_checkpoint(2)
    assert table.refusal("ALTER TABLE {t} DROP COLUMN id") == "DELTA_UNSUPPORTED_DROP_CLUSTERING_COLUMN"
    table.deltaddl("ALTER TABLE {t} DROP COLUMN a")
    table.spark("INSERT INTO {t} VALUES (3, 'b3')")
    assert table.has_checkpoint(4)
    table.deltaddl("ALTER TABLE {t} RENAME COLUMN b TO c")
    rows = [{"id": n, "c": f"b{n}"} for n in (1, 2, 3)]
    assert table.spark_rows() == rows
    assert table.delta_rs_rows() == rows


def test_spark_would_notice_a_wrong_checksum(table):
    table.deltaddl("CREATE TABLE {t} (id INT) USING DELTA")
    assert table.spark_accepts_checksum()
    file = table.checksum_file()
    file.write_text(json.dumps(json.loads(file.read_text()) | {"numFiles": 7}))
    with pytest.raises(SPARK_ERRORS, match="DELTA_TXN_LOG_FAILED_INTEGRITY"):
        table.spark_accepts_checksum()


def test_change_data_feed_spans_an_added_column(table):
    table.spark("CREATE TABLE {t} (id INT) USING DELTA", "INSERT INTO {t} VALUES (1), (2)")
    table.deltaddl("ALTER TABLE {t} SET TBLPROPERTIES (delta.enableChangeDataFeed = true)")
    table.spark("DELETE FROM {t} WHERE id = 1")
    table.deltaddl("ALTER TABLE {t} ADD COLUMN note STRING")
    table.spark("INSERT INTO {t} VALUES (3, 'new')")
    assert table.spark_rows("SELECT id, note, _change_type, _commit_version FROM table_changes('{t}', 2)") == [
        {"id": 1, "note": None, "_change_type": "delete", "_commit_version": 3},
        {"id": 3, "note": "new", "_change_type": "insert", "_commit_version": 5},
    ]


def test_row_tracking_enabled_on_a_table_with_rows(table):
    def row_ids():
        return {row["id"]: row["row_id"] for row in table.spark_rows("SELECT id, _metadata.row_id FROM {t}")}

    table.spark(
        f"CREATE TABLE {{t}} (id INT, a STRING) USING DELTA TBLPROPERTIES ({MAPPED})",
        "INSERT INTO {t} VALUES (1, 'x'), (2, 'y')",
        "INSERT INTO {t} VALUES (3, 'z')",
    )
    table.deltaddl("ALTER TABLE {t} SET TBLPROPERTIES (delta.enableRowTracking = true)")
    assert table.spark_accepts_checksum()
    before = row_ids()
    assert sorted(before.values()) == [0, 1, 2]
    table.deltaddl("ALTER TABLE {t} RENAME COLUMN a TO b")
    table.spark("INSERT INTO {t} VALUES (4, 'w')", "UPDATE {t} SET b = 'changed' WHERE id = 1")
    assert row_ids() == before | {4: 3}


def test_spark_clusters_by_the_columns_that_we_chose(table):
    table.spark(
        f"CREATE TABLE {{t}} (id INT, s STRUCT<x: INT>) USING DELTA TBLPROPERTIES ({MAPPED})",
        "INSERT INTO {t} VALUES (1, named_struct('x', 9)), (2, named_struct('x', 8))",
    )
    table.deltaddl("ALTER TABLE {t} CLUSTER BY (s.x)", "ALTER TABLE {t} RENAME COLUMN s.x TO y")
    table.spark("OPTIMIZE {t}")
    assert table.spark_rows("DESCRIBE DETAIL {t}")[0]["clusteringColumns"] == ["s.y"]
    assert {action["add"]["clusteringProvider"] for action in table.commits()[-1] if "add" in action} == {"liquid"}
    assert table.spark_rows("SELECT id, s.y FROM {t}") == [{"id": 1, "y": 9}, {"id": 2, "y": 8}]


def test_time_travel_by_in_commit_timestamps(table):
    table.spark("CREATE TABLE {t} (id INT) USING DELTA", "INSERT INTO {t} VALUES (1)")
    table.deltaddl(
        "ALTER TABLE {t} SET TBLPROPERTIES (delta.enableInCommitTimestamps = true)",
        "ALTER TABLE {t} ADD COLUMN a INT",
        "ALTER TABLE {t} ADD COLUMN b INT",
    )
    table.spark("INSERT INTO {t} VALUES (2, 2, 2)")
    times = [commit[0]["commitInfo"]["inCommitTimestamp"] for commit in table.commits()[2:]]
    assert times == sorted(set(times))
    moment = datetime(1970, 1, 1) + timedelta(milliseconds=times[1])
    assert table.spark_rows(f"SELECT * FROM {{t}} TIMESTAMP AS OF '{moment}'") == [{"id": 1, "a": None}]
    table.deltaddl("ALTER TABLE {t} DROP FEATURE inCommitTimestamp")
    assert table.spark_accepts_checksum()
    assert "inCommitTimestamp" not in table.spark_rows("DESCRIBE DETAIL {t}")[0]["tableFeatures"]


def test_narrow_files_are_read_as_the_wider_types(table):
    table.spark(
        "CREATE TABLE {t} (i INT, f FLOAT, m DECIMAL(5,2), d DATE, l ARRAY<SMALLINT>, k MAP<INT, INT>) USING DELTA",
        "INSERT INTO {t} VALUES (1, 0.5, 1.25, DATE '2024-02-29', ARRAY(7), MAP(1, 2))",
    )
    table.deltaddl(
        "ALTER TABLE {t} SET TBLPROPERTIES (delta.enableTypeWidening = true)",
        "ALTER TABLE {t} SET TBLPROPERTIES (delta.feature.timestampNtz = 'supported')",
        "ALTER TABLE {t} ALTER COLUMN i TYPE BIGINT, f TYPE DOUBLE, m TYPE DECIMAL(12,4), d TYPE TIMESTAMP_NTZ",
        "ALTER TABLE {t} ALTER COLUMN l.element TYPE INT",
        "ALTER TABLE {t} ALTER COLUMN k.key TYPE BIGINT",
    )
    table.spark(
        "INSERT INTO {t} VALUES (5000000000, 0.1D, 12345678.0001, TIMESTAMP_NTZ '2024-03-01 10:00:00', "
        "ARRAY(70000), MAP(5000000000, 3))",
        "ALTER TABLE {t} ALTER COLUMN k.value TYPE DOUBLE",
    )
    assert [tuple(row.values()) for row in table.spark_rows()] == [
        (1, 0.5, Decimal("1.25"), datetime(2024, 2, 29), [7], {1: 2.0}),
        (5000000000, 0.1, Decimal("12345678.0001"), datetime(2024, 3, 1, 10), [70000], {5000000000: 3.0}),
    ]


def test_restore_brings_back_a_column_and_deleted_rows(table):
    table.spark(
        f"CREATE TABLE {{t}} (id INT, a STRING) USING DELTA "
        f"TBLPROPERTIES ({MAPPED}, delta.enableDeletionVectors = true)",
        "INSERT INTO {t} VALUES (1, 'x'), (2, 'y'), (3, 'z')",
        "DELETE FROM {t} WHERE id = 1",
    )
    table.deltaddl("ALTER TABLE {t} DROP COLUMN a")
    table.spark("DELETE FROM {t} WHERE id = 2", "INSERT INTO {t} VALUES (4)")
    table.deltaddl("RESTORE TABLE {t} TO VERSION AS OF 2")
    assert table.spark_accepts_checksum()
    table.spark("INSERT INTO {t} VALUES (5, 'w')")
    rows = [{"id": 2, "a": "y"}, {"id": 3, "a": "z"}, {"id": 5, "a": "w"}]
    assert table.spark_rows() == rows
    assert table.delta_rs_rows() == rows


def test_replacing_a_table_removes_its_rows(table):
    table.spark(f"CREATE TABLE {{t}} (id INT) USING DELTA TBLPROPERTIES ({MAPPED})", "INSERT INTO {t} VALUES (1)")
    table.deltaddl(f"REPLACE TABLE {{t}} (name STRING) USING DELTA TBLPROPERTIES ({MAPPED})")
    assert table.spark_accepts_checksum()
    table.spark("INSERT INTO {t} VALUES ('new')")
    assert table.spark_rows() == [{"name": "new"}]
    assert table.spark_rows("SELECT * FROM {t} VERSION AS OF 1") == [{"id": 1}]


def test_spark_fills_generated_identity_and_default_columns(table):
    table.deltaddl(
        "CREATE TABLE {t} (id BIGINT GENERATED ALWAYS AS IDENTITY (START WITH 10 INCREMENT BY 5), name STRING, "
        "loud STRING GENERATED ALWAYS AS (upper(name)), state STRING DEFAULT 'new') USING DELTA "
        "TBLPROPERTIES (delta.feature.allowColumnDefaults = 'supported')"
    )
    table.spark("INSERT INTO {t} (name) VALUES ('ada')")
    table.deltaddl("ALTER TABLE {t} ALTER COLUMN state SET DEFAULT 'old'")
    table.spark("INSERT INTO {t} (name) VALUES ('bob')")
    rows = [
        {"id": 10, "name": "ada", "loud": "ADA", "state": "new"},
        {"id": 15, "name": "bob", "loud": "BOB", "state": "old"},
    ]
    assert table.spark_rows() == rows
    assert table.delta_rs_rows() == rows


def test_spark_enforces_our_constraints(table):
    table.deltaddl(
        "CREATE TABLE {t} (id INT NOT NULL, code VARCHAR(2)) USING DELTA",
        "ALTER TABLE {t} ADD CONSTRAINT positive CHECK (id IS NULL OR id > 0)",
    )
    for values, error in [("-1, 'a'", "positive"), ("NULL, 'a'", "NOT.NULL"), ("1, 'abc'", "EXCEED")]:
        with pytest.raises(SPARK_ERRORS, match=error):
            table.spark(f"INSERT INTO {{t}} VALUES ({values})")
    table.deltaddl("ALTER TABLE {t} DROP CONSTRAINT positive", "ALTER TABLE {t} ALTER COLUMN id DROP NOT NULL")
    table.spark("INSERT INTO {t} VALUES (-1, 'a'), (NULL, 'b')")
    assert table.spark_rows() == [{"id": -1, "code": "a"}, {"id": None, "code": "b"}]
