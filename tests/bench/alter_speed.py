"""Times one ALTER as a whole process, against the least that a commit can cost and against delta-rs.

./dev bench alter_speed
"""

import json
import os
import platform
import random
import statistics
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import deltalake
import pyarrow as pa
import pyarrow.parquet as pq

COMMAND = Path(os.environ.get("DELTADDL", "build/deltaddl")).resolve()
STOPWATCH = COMMAND.parent / "tests/bench/stopwatch"
BARE_COMMIT = COMMAND.parent / "tests/bench/bare-commit"

ROUNDS = 500
DELTA_RS_ROUNDS = 3
CHECKPOINT_VERSION = 10
ROWS_PER_PAGE = 20_000  # as in Spark
COLUMNS = ["id", "country", "language", "name", "note"]

MOST_OVER_BARE = 3
MOST_GROWTH = 2
MOST_MEGABYTES = 32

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

# delta-rs cannot drop a column, so it sets a property.
DELTA_RS_SCRIPT = """
import sys, deltalake
deltalake.DeltaTable(sys.argv[1]).alter.set_table_properties({"delta.appendOnly": "true"})
"""

Action = dict[str, Any]


@dataclass
class Contender:
    """A command that adds files to `folder`. They are verified and removed, so each run starts alike."""

    name: str
    command: list[str | Path]
    folder: Path
    did_the_work: Callable[[Path], bool]
    millis: list[float] = field(default_factory=list)
    megabytes: float = 0

    def run(self) -> None:
        before = set(self.folder.iterdir())
        millis, megabytes = map(float, subprocess.check_output([STOPWATCH, *self.command]).split()[-2:])
        if not self.did_the_work(self.folder):
            sys.exit(f"{self.name} did not do the work")
        for made in set(self.folder.iterdir()) - before:
            made.unlink()
        self.millis.append(millis)
        self.megabytes = max(self.megabytes, megabytes)

    @property
    def fastest(self) -> float:
        """Other work adds the same waits to every contender, so medians would flatter the ratios."""
        return min(self.millis)

    def __str__(self) -> str:
        median = statistics.median(self.millis)
        return f"{self.name:32} {self.fastest:8.2f} ms fastest {median:8.2f} ms median {self.megabytes:6.1f} MB"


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


def add_action(number: int) -> Action:
    return {
        "path": f"part-00000-{uuid.uuid4()}-c000.snappy.parquet",
        "partitionValues": {},
        "size": 1_000_000 + number,
        "modificationTime": number,
        "dataChange": False,
        "stats": f'{{"numRecords":1000,"minValues":{{"id":"{number}000"}},"maxValues":{{"id":"{number}999"}}}}',
    }


def write_table(table: Path, files: int) -> Path:
    """The hard case: no .crc, and the metadata and protocol only in the checkpoint's last rows."""
    log = table / "_delta_log"
    log.mkdir(parents=True)
    adds = [{"add": add_action(number)} for number in range(files)]
    rows = [*adds, {"metaData": metadata_action()}, {"protocol": {"minReaderVersion": 2, "minWriterVersion": 5}}]
    checkpoint = log_file(log, CHECKPOINT_VERSION, ".checkpoint.parquet")
    pq.write_table(pa.Table.from_pylist(rows, CHECKPOINT), checkpoint, max_rows_per_page=ROWS_PER_PAGE)
    log_file(log, CHECKPOINT_VERSION).write_text(json.dumps(adds[-1]) + "\n")
    (log / "_last_checkpoint").write_text(json.dumps({"version": CHECKPOINT_VERSION, "size": len(rows)}))
    if len(deltalake.DeltaTable(table).file_uris()) != files:
        sys.exit(f"{table} does not have {files} files")
    return table


def create_table(table: Path) -> Path:
    """The usual case: the newest version has a .crc, as Spark and deltaddl leave it."""
    columns = ", ".join(f"{name} STRING" for name in COLUMNS)
    sql = f"CREATE TABLE {table.name} ({columns}) TBLPROPERTIES (delta.columnMapping.mode = 'name')"
    subprocess.check_output([COMMAND, "--warehouse", table.parent, "-c", sql])
    return table


def committed_metadata(log: Path) -> Action:
    actions = map(json.loads, max(log.glob("*.json")).read_text().splitlines())
    return next(dict(action["metaData"]) for action in actions if "metaData" in action)


def dropped_column(log: Path) -> bool:
    names = [column["name"] for column in json.loads(committed_metadata(log)["schemaString"])["fields"]]
    return names == [name for name in COLUMNS if name != "language"]


def set_property(log: Path) -> bool:
    return "delta.appendOnly" in committed_metadata(log)["configuration"]


def bare_commit(folder: Path) -> Contender:
    folder.mkdir()
    final = folder / "final"
    command: list[str | Path] = [BARE_COMMIT, folder / "temporary", final]
    return Contender("write, sync and link 1 KB", command, folder, lambda _: final.stat().st_size == 1024)


def deltaddl(table: Path) -> Contender:
    sql = f"ALTER TABLE {table.name} DROP COLUMN language"
    command: list[str | Path] = [COMMAND, "--warehouse", table.parent, "-c", sql]
    return Contender(f"deltaddl, {table.name}", command, table / "_delta_log", dropped_column)


def delta_rs(table: Path) -> Contender:
    command: list[str | Path] = [sys.executable, "-c", DELTA_RS_SCRIPT, table]
    return Contender(f"delta-rs {deltalake.__version__}, {table.name}", command, table / "_delta_log", set_property)


def race(contenders: list[Contender], rounds: int) -> None:
    """Taking turns in a changing order spreads the machine's noise evenly."""
    dice = random.Random(1)
    for _ in range(rounds):
        for contender in dice.sample(contenders, len(contenders)):
            contender.run()
    print(*contenders, sep="\n")


def main() -> int:
    # The system's temporary folder may be in memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=COMMAND.parent) as scratch:
        tables = write_table(Path(scratch, "ten_files"), 10), write_table(Path(scratch, "million_files"), 1_000_000)
        bare, small, large = bare_commit(Path(scratch, "bare")), *map(deltaddl, tables)
        usual = deltaddl(create_table(Path(scratch, "with_crc")))
        os.sync()
        print(f"{os.cpu_count()} cores, {platform.machine()}")
        race([bare, usual, small, large], ROUNDS)
        race([*map(delta_rs, tables)], DELTA_RS_ROUNDS)

    over_bare, growth = max(usual.fastest, small.fastest) / bare.fastest, large.fastest / small.fastest
    print(f"over the bare commit: {over_bare:.2f} (at most {MOST_OVER_BARE})")
    print(f"a million files over ten: {growth:.2f} (at most {MOST_GROWTH})")
    print(f"peak memory: {large.megabytes:.1f} MB (under {MOST_MEGABYTES})")
    return 0 if over_bare <= MOST_OVER_BARE and growth <= MOST_GROWTH and large.megabytes < MOST_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
