"""What a table's files hold as pyarrow sees it, and what deltaddl says that they hold."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

import pyarrow as pa
import pyarrow.parquet as pq

from judge import places

Action = dict[str, Any]
FieldPath = tuple[str, ...]


def actions_in(file: Path) -> Iterator[Action]:
    if file.suffix == ".json":
        actions = [json.loads(line) for line in file.read_text().splitlines() if line.strip()]
    else:
        actions = pq.ParquetFile(file).read(["add.path", "add.deletionVector", "sidecar.path"]).to_pylist()
    for action in actions:
        yield action
        if action.get("sidecar"):
            yield from actions_in(file.parent / "_sidecars" / action["sidecar"]["path"])


def live_files(table: Path) -> list[Path]:
    log = table / "_delta_log"
    checkpoints = sorted(log.glob("*.checkpoint.*"))
    start = checkpoints[-1].name[:20] if checkpoints else ""
    commits = [file for file in sorted(log.glob("?" * 20 + ".json")) if file.stem > start]
    live: set[tuple[Path, str | None]] = set()
    for file in [file for file in checkpoints if file.name.startswith(start)] + commits:
        actions = list(actions_in(file))
        for kind, apply in ("remove", live.discard), ("add", live.add):
            for action in filter(None, (action.get(kind) for action in actions)):
                vector = (action.get("deletionVector") or {}).get("pathOrInlineDv")
                apply((table / unquote(urlparse(action["path"]).path), vector))
    return sorted(path for path, _ in live)


def paths_in_type(kind: pa.DataType, above: FieldPath) -> Iterator[FieldPath]:
    yield above
    if pa.types.is_map(kind):
        yield from paths_in_type(kind.key_type, (*above, "key"))
        yield from paths_in_type(kind.item_type, (*above, "value"))
    elif pa.types.is_struct(kind):
        for field in kind:
            yield from paths_in_type(field.type, (*above, field.name))
    elif kind.num_fields:
        yield from paths_in_type(kind.value_type, (*above, "element"))


def paths_in_footer(file: Path) -> set[FieldPath]:
    return set(paths_in_type(pa.struct(pq.read_schema(file)), ()))


def files_holding(folder: Path, marker: str) -> list[Path]:
    """Looks at names, at bytes, and at the decoded values of whatever is Parquet."""

    def holds(file: Path) -> bool:
        content = file.read_bytes() if file.is_file() else b""
        decoded = str(pq.ParquetFile(file).read().to_pylist()) if content.startswith(b"PAR1") else ""
        return marker in file.name + decoded or marker.encode() in content

    return [file.relative_to(folder) for file in sorted(folder.rglob("*")) if holds(file)]


def report_of(*arguments: str | Path) -> list[dict[str, Any]]:
    """The lines of an audit or an erase, with the summary or the error last."""
    process = subprocess.run([places.command(), "--format", "json", *arguments], capture_output=True, check=False)
    lines = [json.loads(line) for line in process.stdout.splitlines()]
    if "summary" in lines[-1] and process.returncode != lines[-1]["summary"]["values_remain"]:
        raise RuntimeError(f"the exit status {process.returncode} contradicts {lines[-1]}")
    return lines
