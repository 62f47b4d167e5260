"""Jobs of unusual size, each beside a tenth of itself."""

from collections.abc import Callable
from pathlib import Path

from alter import drop, undone
from check import statements
from logs import from_checkpoint, newest_columns, with_checksum
from measure import COMMAND, Run, require, timed, typical
from report import Report

ROUNDS = 3


def run_script(folder: Path, sql: str, *command: str) -> Run:
    (folder / "script.sql").write_text(sql)
    return timed(COMMAND, *command, "--warehouse", folder, "--format", "json", folder / "script.sql")


def many_alters(folder: Path, count: int) -> Run:
    table = with_checksum(folder / "t")
    with undone(table / "_delta_log"):
        run = run_script(folder, "".join(f"COMMENT ON TABLE t IS 'note {n}';\n" for n in range(count)))
    require(run.answer["version"] == count, "commits are missing")
    return run


def many_columns(folder: Path, count: int) -> Run:
    columns = [f"c{number}" for number in range(count)]
    script = f"""
        CREATE TABLE t ({", ".join(f"{name} INT" for name in columns)});
        ALTER TABLE t SET TBLPROPERTIES (delta.columnMapping.mode = 'name');
        INSERT INTO t VALUES ({", ".join(map(str, range(count)))});
        ALTER TABLE t DROP COLUMNS ({", ".join(columns[::2])});
        REORG TABLE t APPLY (PURGE);
        ALTER TABLE t ADD COLUMNS ({", ".join(f"new_{name} INT" for name in columns[::2])});
        SELECT * FROM t"""
    run = run_script(folder, script)
    require(len(newest_columns(folder / "t")) == count, "the table has other columns")
    require(run.answer["rows"] == [[*range(1, count, 2), *[None] * (count // 2)]], "the table has other values")
    return run


def many_commits(folder: Path, count: int) -> Run:
    return drop(from_checkpoint(folder / "t", 10, count))


def long_script(folder: Path, megabytes: int) -> Run:
    history = ["CREATE SCHEMA sales", *statements(megabytes * 1750)]
    sql = "".join(f"{statement};\n" for statement in history)
    require(len(sql) > megabytes * 10**6, "the script is too short")
    run = run_script(folder, sql, "check")
    require(
        (run.answer["summary"]["statements"], run.answer["summary"]["unchecked"]) == (len(history), 0),
        "it is unchecked",
    )
    return Run(run.millis, run.megabytes)


JOBS: list[tuple[str, Callable[[Path, int], Run], int]] = [
    ("1,000 ALTERs of one table", many_alters, 1_000),
    ("Create, fill, alter, purge and read 10,000 columns", many_columns, 10_000),
    ("ALTER, 100,000 commits after the checkpoint", many_commits, 100_000),
    ("Check a script of 100 MB", long_script, 100),
]


def measure(report: Report, scratch: Path) -> None:
    def fresh(job: Callable[[Path, int], Run], size: int) -> Run:
        with undone(scratch):
            (scratch / "job").mkdir()
            return job(scratch / "job", size)

    for name, job, size in JOBS:
        tenth, whole = (typical(fresh(job, part) for _ in range(ROUNDS)) for part in (size // 10, size))
        report.growth(name, tenth, whole)
