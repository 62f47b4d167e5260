"""Applying 1,000 files of migrations, and a run that then has nothing to do."""

from pathlib import Path

from measure import COMMAND, Run, require, timed, typical
from report import Report

FILES = 1000
TABLES = 50
ROUNDS = 9


def migration(number: int) -> str:
    table = f"t{number % TABLES}"
    if number < TABLES:
        return f"CREATE TABLE {table} (id BIGINT, name STRING);\n"
    return f"ALTER TABLE {table} ADD COLUMN c{number} INT;\n"


def migrate(scratch: Path, expected: int) -> Run:
    run = timed(COMMAND, "migrate", "--format", "json", "--warehouse", scratch / "warehouse", scratch / "migrations")
    summary = run.answer["summary"]
    require((summary["files"], summary["applied"], summary["pending"]) == (FILES, expected, 0), str(summary))
    return run


def measure(report: Report, scratch: Path) -> None:
    (scratch / "migrations").mkdir()
    for number in range(FILES):
        (scratch / "migrations" / f"V{number + 1}__step.sql").write_text(migration(number))
    applying = migrate(scratch, FILES)
    idle = typical(migrate(scratch, 0) for _ in range(ROUNDS))
    report.race("Migrate, 1,000 files", applying, {"deltaddl, with nothing left to do": idle})
    report.at_most("A migrate with nothing to do, over applying", idle.millis / applying.millis, 0.1)
