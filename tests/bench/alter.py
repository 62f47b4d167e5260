"""One ALTER as a whole process, beside the least that a commit can cost, delta-rs and Spark."""

import os
import random
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from logs import COLUMNS, from_checkpoint, newest_columns, newest_metadata, with_checksum
from measure import COMMAND, Run, deltaddl, peer, require, timed, typical, work_alone
from report import Report

ROUNDS = 500
DELTA_RS_ROUNDS = 3
SPARK_WARMING = 8


@contextmanager
def undone(folder: Path) -> Iterator[None]:
    """Removes what is added to the folder, so that each run starts alike."""
    before = set(folder.iterdir())
    yield
    for made in set(folder.iterdir()) - before:
        shutil.rmtree(made) if made.is_dir() else made.unlink()


def require_dropped(table: Path) -> None:
    require(newest_columns(table) == [name for name in COLUMNS if name != "language"], f"{table} has other columns")


def bare_commit(folder: Path) -> Run:
    with undone(folder):
        run = timed(COMMAND.parent / "tests/bench/bare-commit", folder / "temporary", folder / "final")
        require((folder / "final").stat().st_size == 1024, "the bare commit is missing")
    return run


def drop(table: Path) -> Run:
    with undone(table / "_delta_log"):
        run = deltaddl(table, f"ALTER TABLE {table.name} DROP COLUMN language")
        require_dropped(table)
    return run


def delta_rs(table: Path) -> dict[str, Run]:
    def alter() -> Run:
        with undone(table / "_delta_log"):
            run = peer("delta_rs", table)
            require("delta.appendOnly" in newest_metadata(table)["configuration"], "delta-rs set no property")
        return run

    runs = [alter() for _ in range(DELTA_RS_ROUNDS)]
    return {"delta-rs, in a running Python": typical(map(work_alone, runs)), "delta-rs, whole process": typical(runs)}


def spark(*tables: Path) -> Run:
    """Drops a column from each table, in one process."""
    statements = [f"ALTER TABLE delta.`{table}` DROP COLUMN language" for table in tables]
    run = peer("spark", tables[0].parent / "spark", *statements)
    for table in tables:
        require_dropped(table)
    return run


def in_turn(contenders: list[Callable[[], Run]]) -> list[Run]:
    """The fastest run of each. Other work adds the same waits to all, so medians would flatter the ratios."""
    dice = random.Random(1)
    runs: dict[Callable[[], Run], list[Run]] = {contender: [] for contender in contenders}
    for _ in range(ROUNDS):
        for contender in dice.sample(contenders, len(contenders)):
            runs[contender].append(contender())
    return [Run(min(run.millis for run in its), typical(its).megabytes) for its in runs.values()]


def measure(report: Report, scratch: Path) -> None:
    tables = [from_checkpoint(scratch / f"files_{count}", count) for count in (10, 10**6, 10**7)]
    (scratch / "bare").mkdir()
    contenders = [partial(drop, table) for table in (with_checksum(scratch / "usual"), *tables)]
    os.sync()
    bare, usual, ten, million, tenfold = in_turn([partial(bare_commit, scratch / "bare"), *contenders])
    on_ten, on_million = delta_rs(tables[0]), delta_rs(tables[1])

    warming = [from_checkpoint(scratch / f"warming_{number}", 10) for number in range(SPARK_WARMING)]
    warm, cold = spark(*warming, tables[1]), spark(tables[0])
    on_ten["Spark, warm"] = Run(min(warm.answer["millis"][:-1]), work_alone(cold).megabytes)
    on_ten["Spark, cold"] = Run(cold.millis, work_alone(cold).megabytes)
    on_million["Spark, warm"] = work_alone(warm)

    report.race("ALTER, 10 files", ten, {"deltaddl, with a `.crc`": usual, "C: write, sync, link 1 KB": bare, **on_ten})
    report.race("ALTER, a million files", million, on_million)
    report.at_most("ALTER, over the C program", max(usual.millis, ten.millis) / bare.millis, 3)
    report.at_most("ALTER on a million files, over ten files", million.millis / ten.millis, 2)
    delta_rs_best = on_million["delta-rs, in a running Python"]
    report.at_least("delta-rs on a million files, over ours", delta_rs_best.millis / million.millis, 100)
    report.growth("ALTER, 10 million files", million, tenfold)
