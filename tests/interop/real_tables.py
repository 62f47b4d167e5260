"""Checks on the files of real tables that purging and erasing remove what was dropped.

python tests/interop/real_tables.py CASES.jsonl TABLES.tar.xz
"""

import json
import shutil
import subprocess
import sys
import tarfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder

from judge import command, places, traces
from judge.traces import FieldPath

ENABLE_MAPPING = "ALTER TABLE t SET TBLPROPERTIES (delta.columnMapping.mode = 'name')"
KEEP_MAPPING = "ALTER TABLE t SET TBLPROPERTIES (purpose = 'a commit with the schema')"


class WrongError(Exception):
    pass


def require(truth: object, fault: str) -> None:
    if not truth:
        raise WrongError(fault)


def physical_paths(kind: Any, above: FieldPath = ()) -> Iterator[FieldPath]:
    yield above
    if not isinstance(kind, dict):
        return
    for field in kind.get("fields", []):
        name = field["metadata"].get("delta.columnMapping.physicalName", field["name"])
        yield from physical_paths(field["type"], (*above, name))
    for step in "element", "key", "value":
        if f"{step}Type" in kind:
            yield from physical_paths(kind[f"{step}Type"], (*above, step))


def dropped_paths(table: Path) -> set[FieldPath]:
    commits = sorted(table.glob(f"_delta_log/{'?' * 20}.json"))
    schemas = [
        set(physical_paths(json.loads(action["metaData"]["schemaString"])))
        for commit in commits
        for action in traces.actions_in(commit)
        if "schemaString" in action.get("metaData", {})
    ]
    return set().union(*schemas) - schemas[-1]


def holders(files: list[Path], paths: set[FieldPath]) -> list[Path]:
    return [file for file in files if paths & traces.paths_in_footer(file)]


def check_purge(table: Path, steps: list[dict[str, Any]]) -> str:
    before = traces.live_files(table)
    verdicts = command.run(table.parent, [step["sql"].replace("@WH@", str(table.parent)) for step in steps])
    require([verdict.failed for verdict in verdicts] == ["error" in step for step in steps], str(verdicts))
    dropped = dropped_paths(table)
    left = holders(traces.live_files(table), dropped)
    require(not left, f"{left} still hold one of {dropped}")
    return "purged" if holders(before, dropped) else "had nothing to purge"


def our_rows(table: Path) -> list[str] | None:
    arguments = ["--warehouse", str(table.parent), "--format", "json", "-c", "SELECT * FROM t"]
    answer = json.loads(subprocess.run([places.command(), *arguments], capture_output=True, check=False).stdout)
    return sorted(map(json.dumps, answer["rows"])) if "rows" in answer else None


def delta_rs_rows(table: Path) -> list[str] | None:
    try:
        rows = pa.table(QueryBuilder().register("t", DeltaTable(table)).execute("SELECT * FROM t").read_all())
        return sorted(map(str, rows.to_pylist()))
    except Exception:  # It has no common class for the tables that it cannot read.
        return None


def drop_any_column(table: Path) -> bool:
    command.run(table.parent, [KEEP_MAPPING, ENABLE_MAPPING])
    listing = [str(places.command()), "--warehouse", str(table.parent), "--format", "json", "-c", "SHOW COLUMNS IN t"]
    names = json.loads(subprocess.run(listing, capture_output=True, check=False).stdout).get("rows", [])
    return any(not command.run(table.parent, [f"ALTER TABLE t DROP COLUMN `{name}`"])[0].failed for (name,) in names)


def check_erase(table: Path) -> str:
    if not drop_any_column(table):
        return "cannot lose a column"
    dropped, ours, theirs = dropped_paths(table), our_rows(table), delta_rs_rows(table)
    files = set(table.rglob("*"))
    last = traces.report_of("erase", "--yes", "--include-untracked", table)[-1]
    require(our_rows(table) == ours, "the rows have changed")
    require(theirs is None or delta_rs_rows(table) == theirs, "delta-rs reads other rows, or none")
    if "error" in last:
        require(files == set(table.rglob("*")), "files came or went in spite of the refusal")
        return f"refused with {last['error']['class']}"
    require(not last["summary"]["values_remain"], str(last))
    left = holders([file for file in table.rglob("*.parquet") if "_delta_log" not in file.parts], dropped)
    require(not left, f"{left} still hold one of {dropped}")
    return "erased"


def main(cases_file: Path, archive: Path) -> int:
    cases = [
        case for case in map(json.loads, cases_file.read_bytes().splitlines()) if case["name"].startswith("purge/")
    ]
    outcomes: Counter[str] = Counter()
    with places.scratch() as unpacked:
        with tarfile.open(archive) as tables:
            tables.extractall(unpacked)
        work = [(case["copy"], case["steps"]) for case in cases]
        for name, steps in work + [(folder.name, None) for folder in sorted(Path(unpacked).iterdir())]:
            with places.scratch() as warehouse:
                table = shutil.copytree(Path(unpacked, name), Path(warehouse, "t"))
                try:
                    outcomes[check_purge(table, steps) if steps else check_erase(table)] += 1
                except WrongError as fault:
                    outcomes["wrong"] += 1
                    print(f"{name}, {'purge' if steps else 'erase'}: {fault}")
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return 0 if outcomes["purged"] and outcomes["erased"] and not outcomes["wrong"] else 1


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
