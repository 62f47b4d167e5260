"""What an engine did with a script."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Action = dict[str, Any]
Logs = dict[str, list[list[Action]]]  # The commits of each table, by its path in the warehouse.


@dataclass
class Verdict:
    error: str | None = None  # The error class; empty for a failure that has none.
    message: str = ""

    @property
    def failed(self) -> bool:
        return self.error is not None

    def __str__(self) -> str:
        return f"{self.error or 'error without a class'}: {self.message}" if self.failed else "ok"


@dataclass
class Step:
    """Spark's verdict on one statement, and what that did to the warehouse."""

    sql: str
    verdict: Verdict
    removed: list[str] = field(default_factory=list)
    appended: Logs = field(default_factory=dict)


def read_commit(file: Path) -> list[Action]:
    return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]


def commit_files(warehouse: Path) -> dict[str, list[Path]]:
    logs = {log: sorted(log.glob("[0-9]" * 20 + ".json")) for log in warehouse.rglob("_delta_log")}
    return {log.parent.relative_to(warehouse).as_posix(): files for log, files in logs.items() if files}


def read_logs(warehouse: Path) -> Logs:
    return {table: [read_commit(file) for file in files] for table, files in commit_files(warehouse).items()}


def logs_after(steps: list[Step]) -> Logs:
    logs: Logs = {}
    for step in steps:
        for table in step.removed:
            del logs[table]
        for table, commits in step.appended.items():
            logs.setdefault(table, []).extend(commits)
    return logs
