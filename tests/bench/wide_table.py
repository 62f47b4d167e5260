"""A table of 20 columns and about 1 GB, as pyarrow writes it."""

import os
from pathlib import Path

import deltalake
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

FILES = 8
ROWS_PER_FILE = 850_000
COUNTRIES = ["BR", "CN", "DE", "FR", "IN", "JP", "KR", "MX", "NG", "US"]


def rows_of_file(number: int) -> pa.Table:
    def below(limit: int, column: int) -> pa.Array:
        fractions = pc.random(ROWS_PER_FILE, initializer=100 * number + column)
        return pc.floor(pc.multiply(fractions, float(limit))).cast(pa.int64())

    columns = {
        "id": pa.array(range(number * ROWS_PER_FILE, (number + 1) * ROWS_PER_FILE), pa.int64()),
        "country": pa.array(COUNTRIES).take(below(len(COUNTRIES), 1)),
        "amount": below(10**6, 2).cast(pa.int32()),
        "secret": below(10**12, 3).cast(pa.string()),
    }
    columns |= {f"count_{i}": below(2**52, 10 + i) for i in range(6)}
    columns |= {f"ratio_{i}": pc.random(ROWS_PER_FILE, initializer=100 * number + 20 + i) for i in range(6)}
    columns |= {f"code_{i}": below(10**8, 30 + i).cast(pa.string()) for i in range(4)}
    return pa.table(columns)


def write_table(table: Path) -> Path:
    table.mkdir(parents=True)
    for number in range(FILES):
        pq.write_table(rows_of_file(number), table / f"part-{number}.parquet", row_group_size=ROWS_PER_FILE // 2)
    deltalake.convert_to_deltalake(table)
    os.sync()
    return table


def tenfold_of(original: Path, table: Path) -> Path:
    """Each file is linked under ten names, so that the page cache holds this table too."""
    table.mkdir(parents=True)
    for file in data_files(original):
        for copy in range(10):
            (table / f"{copy}-{file.name}").hardlink_to(file)
    deltalake.convert_to_deltalake(table)
    return table


def data_files(table: Path) -> list[Path]:
    return sorted(table.glob("*.parquet"))
