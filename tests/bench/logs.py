"""Tables that have only a log, which is all that an ALTER reads."""

import json
import uuid
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from measure import deltaddl, require

CHECKPOINT_VERSION = 10
ROWS_PER_PAGE = 20_000  # as in Spark
ROWS_PER_GROUP = 1_000_000
COLUMNS = ["id", "country", "language", "name", "note"]

TEXTS = pa.map_(pa.string(), pa.string())
ADD = pa.struct(
    {
        "path": pa.string(),
        "partitionValues": TEXTS,
        "size": pa.int64(),
        "modificationTime": pa.int64(),
        "dataChange": pa.bool_(),
        "stats": pa.string(),
    }
)
METADATA = pa.struct(
    {
        "id": pa.string(),
        "name": pa.string(),
        "description": pa.string(),
        "format": pa.struct({"provider": pa.string(), "options": TEXTS}),
        "schemaString": pa.string(),
        "partitionColumns": pa.list_(pa.string()),
        "configuration": TEXTS,
        "createdTime": pa.int64(),
    }
)
PROTOCOL = pa.struct(
    {
        "minReaderVersion": pa.int32(),
        "minWriterVersion": pa.int32(),
        "readerFeatures": pa.list_(pa.string()),
        "writerFeatures": pa.list_(pa.string()),
    }
)
CHECKPOINT = pa.schema({"add": ADD, "metaData": METADATA, "protocol": PROTOCOL})

Action = dict[str, Any]


def log_file(log: Path, version: int, suffix: str = ".json") -> Path:
    return log / f"{version:020}{suffix}"


def metadata_action() -> Action:
    fields = [
        {
            "name": name,
            "type": "string",
            "nullable": True,
            "metadata": {"delta.columnMapping.id": number, "delta.columnMapping.physicalName": name},
        }
        for number, name in enumerate(COLUMNS, 1)
    ]
    return {
        "id": str(uuid.uuid4()),
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps({"type": "struct", "fields": fields}),
        "partitionColumns": [],
        "configuration": {"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": str(len(COLUMNS))},
        "createdTime": 0,
    }


def add_actions(first: int, count: int) -> pa.Table:
    numbers = pa.array(range(first, first + count), pa.int64())
    digits = numbers.cast(pa.string())
    noise = pc.random(count, initializer=first).cast(pa.string())
    members = [
        pc.binary_join_element_wise("part-", digits, "-", noise, "-c000.snappy.parquet", ""),
        pa.repeat(pa.scalar([], TEXTS), count),
        pc.add(numbers, 1_000_000),
        numbers,
        pa.repeat(False, count),
        pc.binary_join_element_wise(
            '{"numRecords":1000,"minValues":{"id":"', digits, '000"},"maxValues":{"id":"', digits, '999"}}', ""
        ),
    ]
    adds = pa.StructArray.from_arrays(members, fields=list(ADD))
    return pa.table([adds, pa.nulls(count, METADATA), pa.nulls(count, PROTOCOL)], schema=CHECKPOINT)


def from_checkpoint(table: Path, files: int, commits: int = 0) -> Path:
    """The hard case: no .crc, and the metadata and protocol only in the checkpoint's last rows."""
    log = table / "_delta_log"
    log.mkdir(parents=True)
    state = [{"metaData": metadata_action()}, {"protocol": {"minReaderVersion": 2, "minWriterVersion": 5}}]
    checkpoint = log_file(log, CHECKPOINT_VERSION, ".checkpoint.parquet")
    with pq.ParquetWriter(checkpoint, CHECKPOINT, max_rows_per_page=ROWS_PER_PAGE) as writer:
        for first in range(0, files, ROWS_PER_GROUP):
            rows = add_actions(first, min(files - first, ROWS_PER_GROUP))
            last = state if first + ROWS_PER_GROUP >= files else []
            writer.write_table(pa.concat_tables([rows, pa.Table.from_pylist(last, CHECKPOINT)]))
    require(pq.read_metadata(checkpoint).num_rows == files + len(state), f"{table} lacks files")
    (log / "_last_checkpoint").write_text(json.dumps({"version": CHECKPOINT_VERSION, "size": files + len(state)}))
    for number, row in enumerate(add_actions(files - 1, commits + 1).to_pylist()):
        add = {**row["add"], "partitionValues": {}, "dataChange": True}
        actions = [{"commitInfo": {"timestamp": number, "operation": "WRITE"}}, *[{"add": add}] * (number > 0)]
        log_file(log, CHECKPOINT_VERSION + number).write_text("".join(f"{json.dumps(one)}\n" for one in actions))
    return table


def with_checksum(table: Path) -> Path:
    """The usual case: the newest version has a .crc, as Spark and deltaddl leave it."""
    columns = ", ".join(f"{name} STRING" for name in COLUMNS)
    deltaddl(table, f"CREATE TABLE {table.name} ({columns}) TBLPROPERTIES (delta.columnMapping.mode = 'name')")
    return table


def newest_metadata(table: Path) -> Action:
    actions = map(json.loads, max(table.glob("_delta_log/*.json")).read_text().splitlines())
    return next(dict(action["metaData"]) for action in actions if "metaData" in action)


def newest_columns(table: Path) -> list[str]:
    return [column["name"] for column in json.loads(newest_metadata(table)["schemaString"])["fields"]]
