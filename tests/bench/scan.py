"""What a filtered group-by reads, and how long it takes beside DuckDB. Also the memory of a rewrite."""

import os
import re
from pathlib import Path

import pyarrow.parquet as pq

from measure import Run, deltaddl, peer, require, typical, work_alone
from report import Report
from wide_table import FILES, ROWS_PER_FILE, data_files, tenfold_of, write_table

QUERY = "SELECT country, sum(amount) AS total FROM {} WHERE amount > 500000 GROUP BY country ORDER BY country"
ROUNDS = 5


def bytes_needed(file: Path) -> int:
    footer = pq.read_metadata(file)
    groups = map(footer.row_group, range(footer.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    wanted = [chunk.total_compressed_size for chunk in chunks if chunk.path_in_schema in ("country", "amount")]
    return int(sum(wanted) + footer.serialized_size)


def duckdb(table: Path, threads: int) -> Run:
    return work_alone(peer("duckdb", str(threads), QUERY.format(f"'{table}/*.parquet'")))


def group_by(table: Path) -> Run:
    run = typical(deltaddl(table, QUERY.format("t")) for _ in range(ROUNDS))
    require(run.answer["rows"] == duckdb(table, 1).answer["result"], "DuckDB gives other rows")
    return run


def measure(report: Report, scratch: Path) -> None:
    table = write_table(scratch / "usual/t")
    ours = group_by(table)
    threads = {"DuckDB": os.cpu_count() or 1, "DuckDB, one thread": 1}
    others = {name: typical(duckdb(table, count) for _ in range(ROUNDS)) for name, count in threads.items()}
    report.race("Filtered group-by, 1 GB", ours, others)
    report.growth("Filtered group-by, 10 GB", ours, group_by(tenfold_of(table, scratch / "large/t")))

    read = re.findall(r"Bytes read: (\d+)", deltaddl(table, "EXPLAIN ANALYZE " + QUERY.format("t")).output)[0]
    needed = sum(map(bytes_needed, data_files(table)))
    report.at_most("Bytes that the group-by reads, over its columns and the footers", int(read) / needed, 1.05)

    rewrite = deltaddl(table, "UPDATE t SET amount = amount + 1")
    require(rewrite.answer["rows"] == [[FILES * ROWS_PER_FILE]], "the UPDATE missed rows")
    report.race("UPDATE of every row, 1 GB", rewrite, {})
    report.at_most("MB of memory for that UPDATE", rewrite.megabytes, 256)
