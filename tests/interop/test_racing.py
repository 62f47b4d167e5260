"""deltaddl and delta-rs commit to one table at the same time."""

import subprocess

import pyarrow
from deltalake import DeltaTable, write_deltalake
from deltalake.exceptions import CommitFailedError

from judge import places

ALTERS = 40


def test_no_row_is_lost_while_we_alter_and_delta_rs_appends(tmp_path):
    table = tmp_path / "t"
    write_deltalake(table, pyarrow.table({"id": [0]}))
    written = [0]
    for number in range(ALTERS):
        sql = f"ALTER TABLE t SET TBLPROPERTIES (step{number} = 'done'); INSERT INTO t VALUES ({-1 - number})"
        with subprocess.Popen([places.command(), "-w", tmp_path, "-c", sql], stdout=subprocess.DEVNULL) as ours:
            try:
                write_deltalake(table, pyarrow.table({"id": [number + 1]}), mode="append")
                written.append(number + 1)
            except CommitFailedError:
                pass  # By Delta's rules, an append that meets a change of metadata fails.
        assert ours.returncode == 0
        written.append(-1 - number)

    result = DeltaTable(table)
    assert len(written) > 1 + ALTERS
    assert sorted(result.to_pyarrow_table()["id"].to_pylist()) == sorted(written)
    assert len(result.metadata().configuration) == ALTERS
