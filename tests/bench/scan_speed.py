"""Measures what a filtered group-by reads and how long it takes beside DuckDB, and a rewrite's memory.

./dev bench scan_speed
"""

import json
import re
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from wide_table import COMMAND, FILES, ROWS_PER_FILE, data_files, deltaddl, write_table

QUERY = "SELECT country, sum(amount) AS total FROM {} WHERE amount > 500000 GROUP BY country ORDER BY country"
ROUNDS = 5
MOST_READ = 1.05
MOST_MEGABYTES = 256


def bytes_needed(file: Path) -> int:
    footer = pq.read_metadata(file)
    groups = map(footer.row_group, range(footer.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    wanted = [chunk.total_compressed_size for chunk in chunks if chunk.path_in_schema in ("country", "amount")]
    return int(sum(wanted) + footer.serialized_size)


def duckdb_run(table: Path, threads: int) -> tuple[float, list[list[object]]]:
    with duckdb.connect(config={"threads": threads}) as connection:
        start = time.perf_counter()
        rows = connection.execute(QUERY.format("read_parquet(?)"), [f"{table}/*.parquet"]).fetchall()
        return 1000 * (time.perf_counter() - start), [*map(list, rows)]


def compare_query(table: Path) -> float:
    ours: list[float] = []
    theirs: dict[int, list[float]] = {1: [], 2: []}
    for _ in range(ROUNDS):
        run = deltaddl(table, QUERY.format("t"))
        ours.append(run.millis)
        for threads, times in theirs.items():
            millis, rows = duckdb_run(table, threads)
            times.append(millis)
            if rows != json.loads(run.output)["rows"]:
                sys.exit("DuckDB gives other rows")
    print(f"group-by, deltaddl, whole process: {min(ours):.0f} ms, {run.megabytes:.1f} MB")
    for threads, times in theirs.items():
        print(f"group-by, DuckDB {duckdb.__version__}, query alone, {threads} thread(s): {min(times):.0f} ms")

    plan = deltaddl(table, "EXPLAIN ANALYZE " + QUERY.format("t")).output
    read, stored = map(int, re.findall(r"Bytes read: (\d+) of (\d+)", plan)[0])
    ratio = read / sum(map(bytes_needed, data_files(table)))
    print(f"read {read / 1e6:.1f} of {stored / 1e6:.0f} MB: {ratio:.4f} times the need (at most {MOST_READ})")
    return ratio


def peak_of_whole_table(table: Path) -> float:
    statements = {
        "scan of every column": "SELECT count(*) FROM t WHERE struct(*) IS NOT NULL",
        "rewrite of every row": "UPDATE t SET amount = amount + 1",
    }
    peak = 0.0
    for name, sql in statements.items():
        run = deltaddl(table, sql)
        if json.loads(run.output)["rows"] != [[FILES * ROWS_PER_FILE]]:
            sys.exit(f"the {name} missed rows")
        print(f"{name}: {run.millis / 1000:.1f} s, {run.megabytes:.0f} MB (under {MOST_MEGABYTES})")
        peak = max(peak, run.megabytes)
    return peak


def main() -> int:
    with tempfile.TemporaryDirectory(dir=COMMAND.parent) as scratch:
        table = write_table(Path(scratch, "t"))
        ratio, peak = compare_query(table), peak_of_whole_table(table)
    return 0 if ratio <= MOST_READ and peak < MOST_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
