"""deltaddl and delta-rs commit to one table at the same time."""

import subprocess

import pyarrow
from deltalake import DeltaTable, write_deltalake
from deltalake.exceptions import CommitFailedError

from judge import places

ALTERS = 40


def append(table, row):
    """By Delta's rules, an append that meets a change of metadata fails. Each round has one such change."""
    rows = pyarrow.table({"id": [row]})
    try:
        write_deltalake(table, rows, mode="append")
    except CommitFailedError:
        write_deltalake(table, rows, mode="append")


def test_no_row_is_lost_while_we_alter_and_delta_rs_appends(tmp_path):
    table = tmp_path / "t"
    write_deltalake(table, pyarrow.table({"id": [0]}))
    for number in range(ALTERS):
        sql = f"ALTER TABLE t SET TBLPROPERTIES (step{number} = 'done'); INSERT INTO t VALUES ({-1 - number})"
        with subprocess.Popen([places.command(), "-w", tmp_path, "-c", sql], stdout=subprocess.DEVNULL) as ours:
            append(table, number + 1)
        assert ours.returncode == 0

    result = DeltaTable(table)
    assert sorted(result.to_pyarrow_table()["id"].to_pylist()) == [*range(-ALTERS, ALTERS + 1)]
    assert len(result.metadata().configuration) == ALTERS
