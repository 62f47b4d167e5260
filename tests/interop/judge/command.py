"""Runs statements through the deltaddl command."""

import json
import subprocess
from pathlib import Path
from typing import Any

from generator.model import WAREHOUSE
from judge import answers, places
from judge.answers import Logs, Verdict

TIMEOUT_SECONDS = 60
NO_ANSWER = "NO_ANSWER"  # Stands for an error class when the command crashed or printed too little.


def run(warehouse: Path, script: list[str], dialect: str = "databricks") -> list[Verdict]:
    options = ["--warehouse", str(warehouse), "--dialect", dialect, "--format", "json", "--keep-going"]
    text = "".join(f"{sql.replace(WAREHOUSE, str(warehouse))};\n" for sql in script)
    process = subprocess.run(
        [places.command(), *options], input=text.encode(), capture_output=True, timeout=TIMEOUT_SECONDS, check=False
    )
    verdicts = [verdict_of(json.loads(line)) for line in process.stdout.splitlines()]
    if len(verdicts) == len(script) and process.returncode == int(any(verdict.failed for verdict in verdicts)):
        return verdicts
    trouble = f"{len(verdicts)} lines, exit status {process.returncode}, {process.stderr.decode(errors='replace')}"
    answered = verdicts[: len(script) - 1]
    return answered + [Verdict(NO_ANSWER, trouble)] * (len(script) - len(answered))


def run_in_empty_warehouse(script: list[str]) -> tuple[list[Verdict], Logs]:
    with places.scratch() as folder:
        return run(Path(folder), script, dialect="spark"), answers.read_logs(Path(folder))


def verdict_of(line: dict[str, Any]) -> Verdict:
    return Verdict() if line["status"] == "ok" else Verdict(line["error"]["class"], line["error"]["message"])
