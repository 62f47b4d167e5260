"""Times `deltaddl check` on a long migration history, against sqlglot merely parsing it.

DELTADDL=build/deltaddl python tests/bench/check_speed.py
"""

import json
import os
import platform
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import sqlglot

TABLES = 2_000
STATEMENTS_PER_TABLE = 5
STATEMENTS_PER_FILE = 100
ROUNDS = 7
CHECKS_PER_ROUND = 9

LEAST_SPEEDUP = 50
MOST_MEGABYTES = 100
MOST_GROWTH = 13

TYPES = ["STRING", "BIGINT", "INT", "DECIMAL(18, 2)", "TIMESTAMP", "DATE", "ARRAY<STRING>"]
MISTAKE = "ALTER TABLE sales.table_0 DROP COLUMN field_1"


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall * 1000:8.1f} ms wall {self.cpu * 1000:8.1f} ms CPU"


def median(timings: list[Timing]) -> Timing:
    """The fastest run would flatter the shorter program, which more often finds a quiet moment."""
    return Timing(statistics.median(t.wall for t in timings), statistics.median(t.cpu for t in timings))


def statements(tables: int) -> Iterator[str]:
    """Creates every table, and then changes each of them four times, so that every rule has work."""
    dice = random.Random(1)
    names = [f"sales.table_{number}" for number in range(tables)]
    for name in names:
        fields = "".join(f"  field_{n} {dice.choice(TYPES)},\n" for n in range(dice.randint(4, 12)))
        yield (
            f"CREATE TABLE {name} (\n  id BIGINT NOT NULL COMMENT 'The key',\n{fields}"
            "  address STRUCT<city: STRING, zip: STRING>\n) USING DELTA"
        )
    for change in (
        "ADD COLUMNS (note STRING COMMENT 'Free text', score DOUBLE)",
        "SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')",
        "RENAME COLUMN field_0 TO first_field",
        "DROP COLUMN field_1",
    ):
        yield from (f"ALTER TABLE {name} {change}" for name in names)


def write_history(folder: Path, tables: int) -> None:
    """The last statement is a mistake that only the whole history reveals."""
    history = [*statements(tables)]
    history[-1] = MISTAKE
    folder.mkdir()
    for version, start in enumerate(range(0, len(history), STATEMENTS_PER_FILE), 1):
        script = "".join(f"{sql};\n" for sql in history[start : start + STATEMENTS_PER_FILE])
        (folder / f"V{version}__change.sql").write_text(script)


def verify(report: Path, tables: int) -> None:
    with report.open() as lines:
        *findings, last = map(json.loads, lines)
    summary = last["summary"]
    errors = [found["code"] for found in findings if found["severity"] == "error"]
    renames = sum(found["message"].startswith("renaming field_0") for found in findings)
    if (summary["statements"], summary["unchecked"], errors, renames) != (
        tables * STATEMENTS_PER_TABLE,
        0,
        ["UNRESOLVED_COLUMN.WITH_SUGGESTION"],
        tables,
    ):
        sys.exit(f"check did not do the work: {summary}, {errors[:3]}, {renames} renames")


def check_command(folder: Path) -> list[str]:
    return [os.environ.get("DELTADDL", "build/deltaddl"), "check", "--format=json", str(folder)]


def time_check(folder: Path, report: Path) -> Timing:
    with report.open("w") as output:
        start = time.perf_counter()
        with subprocess.Popen(check_command(folder), stdout=output) as process:
            usage = os.wait4(process.pid, 0)[2]
        return Timing(time.perf_counter() - start, usage.ru_utime + usage.ru_stime)


def peak_megabytes(folder: Path) -> float:
    """A child's peak starts at its parent's, so the parent is a fresh, small interpreter."""
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", measure, *check_command(folder)])) / 1024


def time_sqlglot(folder: Path) -> Timing:
    scripts = [path.read_text() for path in folder.iterdir()]
    wall, cpu = time.perf_counter(), time.process_time()
    parsed = sum(len(sqlglot.parse(script, read="databricks")) for script in scripts)
    timing = Timing(time.perf_counter() - wall, time.process_time() - cpu)
    if parsed != TABLES * STATEMENTS_PER_TABLE:
        sys.exit(f"sqlglot parsed {parsed} statements")
    return timing


def time_verified(folder: Path, tables: int, runs: int) -> Timing:
    report = folder.with_suffix(".jsonl")
    timings = [time_check(folder, report) for _ in range(runs)]
    verify(report, tables)
    return median(timings)


def main() -> int:
    checks, tenfolds, parses = [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        usual, tenfold = Path(scratch, "usual"), Path(scratch, "tenfold")
        write_history(usual, TABLES)
        write_history(tenfold, TABLES * 10)
        # They take turns, so that a change in the machine's load reaches all three.
        for _ in range(ROUNDS):
            checks.append(time_verified(usual, TABLES, CHECKS_PER_ROUND))
            tenfolds.append(time_verified(tenfold, TABLES * 10, 1))
            parses.append(time_sqlglot(usual))
        megabytes = peak_megabytes(usual)

    check, check_tenfold, parse = median(checks), median(tenfolds), median(parses)
    speedup, growth = parse.cpu / check.cpu, check_tenfold.cpu / check.cpu
    print(f"{TABLES * STATEMENTS_PER_TABLE} statements over {TABLES} tables")
    print(f"{os.cpu_count()} cores, {platform.machine()}, sqlglot {metadata.version('sqlglot')}")
    print(f"sqlglot parses    {parse}")
    print(f"deltaddl checks   {check}")
    print(f"ten times as much {check_tenfold}")
    print(f"speedup in CPU time: {speedup:.0f} (at least {LEAST_SPEEDUP})")
    print(f"growth in CPU time: {growth:.1f} (under {MOST_GROWTH})")
    print(f"peak memory: {megabytes:.0f} MB (under {MOST_MEGABYTES})")
    met = speedup >= LEAST_SPEEDUP and megabytes < MOST_MEGABYTES and growth < MOST_GROWTH
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
