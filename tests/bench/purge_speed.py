"""Times purging one column of 20 from 1 GB, beside a synced copy, DuckDB's rewrite and Spark's REORG.

./dev bench purge_speed
"""

import os
import platform
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

from wide_table import COMMAND, data_files, deltaddl, timed, write_table

sys.path.append(str(Path(__file__).resolve().parents[1] / "interop"))
from judge import jars, spark

DROP = "ALTER TABLE t SET TBLPROPERTIES (delta.columnMapping.mode = 'name'); ALTER TABLE t DROP COLUMN secret"
ROUNDS = 7
MOST_OVER_COPY = 1.25
MOST_MEGABYTES = 64


def fingerprint(files: list[Path]) -> object:
    """The same for the same rows, in any order and any files."""
    query = "SELECT count(*), sum(hash(COLUMNS(lambda name: name != 'secret'))) FROM read_parquet(?)"
    return duckdb.execute(query, [[*map(str, files)]]).fetchall()


@dataclass
class Bench:
    table: Path
    expected: object
    millis: dict[str, list[float]] = field(default_factory=dict)
    megabytes: float = 0

    def run(self, name: str, work: Callable[[Path], float], *, keeps_secret: bool = False) -> None:
        """`work` gets a table of hard links to the original, and adds its files to that."""
        table = self.table.parents[1] / "work/t"
        shutil.copytree(self.table, table, copy_function=os.link)
        old = set(table.rglob("*.parquet"))
        os.sync()
        times = self.millis.setdefault(name, [])
        times.append(work(table))
        new = sorted(file for file in set(table.rglob("*.parquet")) - old if "_delta_log" not in file.parts)
        if not new or any(("secret" in pq.read_schema(file).names) != keeps_secret for file in new):
            sys.exit(f"{name} wrote the wrong columns")
        if len(times) == 1 and fingerprint(new) != self.expected:
            sys.exit(f"{name} changed the rows")
        shutil.rmtree(table)

    def purge(self, table: Path) -> float:
        run = deltaddl(table, "REORG TABLE t APPLY (PURGE)")
        self.megabytes = max(self.megabytes, run.megabytes)
        return run.millis


def synced_copy(table: Path) -> float:
    script = 'cd "$0" && mkdir copy && cp --reflink=never *.parquet copy && sync copy/* copy'
    return timed("/bin/sh", "-c", script, table).millis


def millis_with_sync(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    os.sync()
    return 1000 * (time.perf_counter() - start)


def duckdb_rewrite(table: Path) -> float:
    rows = f"SELECT * EXCLUDE (secret) FROM '{table}/*.parquet'"
    sql = f"COPY ({rows}) TO '{table}/new' (FORMAT parquet, PER_THREAD_OUTPUT)"
    with duckdb.connect() as connection:
        return millis_with_sync(lambda: connection.execute(sql))


def spark_reorg(table: Path) -> float:
    """Spark has its usual settings and every core. Its start, and a first small purge, are not timed."""
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.master": "local[*]",
        "spark.driver.memory": "4g",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.extraClassPath": os.pathsep.join(map(str, jars.delta_jars())),
        "spark.sql.warehouse.dir": str(table.parent / "spark"),
    }
    with SparkSession.builder.config(
        map={**spark.BEHAVIOUR, **spark.LOOPBACK_ONLY, **settings}
    ).getOrCreate() as session:
        session.sparkContext.setLogLevel("OFF")
        small = table.parent / "small/t"
        deltaddl(small, f"CREATE TABLE t AS SELECT 1 AS id, 'x' AS secret; {DROP}")
        session.sql(f"REORG TABLE delta.`{small}` APPLY (PURGE)").collect()
        return millis_with_sync(lambda: session.sql(f"REORG TABLE delta.`{table}` APPLY (PURGE)").collect())


def main() -> int:
    with tempfile.TemporaryDirectory(dir=COMMAND.parent) as scratch:
        table = write_table(Path(scratch, "original/t"))
        deltaddl(table, DROP)
        size = sum(file.stat().st_size for file in data_files(table))
        print(f"{os.cpu_count()} cores, {platform.machine()}, {size / 1e6:.0f} MB")
        bench = Bench(table, fingerprint(data_files(table)))
        for _ in range(ROUNDS):
            bench.run("synced copy", synced_copy, keeps_secret=True)
            bench.run("deltaddl", bench.purge)
        bench.run(f"DuckDB {duckdb.__version__}", duckdb_rewrite)
        bench.run(f"Delta {jars.delta_release()} on Spark", spark_reorg)

    for name, times in bench.millis.items():
        print(f"{name}: fastest {min(times):.0f} ms, median {statistics.median(times):.0f} ms of {len(times)}")
    ratio = statistics.median(bench.millis["deltaddl"]) / statistics.median(bench.millis["synced copy"])
    print(f"over the synced copy: {ratio:.2f} (at most {MOST_OVER_COPY})")
    print(f"peak memory: {bench.megabytes:.1f} MB (under {MOST_MEGABYTES})")
    return 0 if ratio <= MOST_OVER_COPY and bench.megabytes < MOST_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
