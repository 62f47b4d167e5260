"""Spark's answer to a script: from the disk if it was recorded before, else from a live Spark."""

import gzip
import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from pyspark.sql import SparkSession

from judge import jars, places, recorder
from judge.answers import Step, Verdict


class Oracle:
    def __init__(self, spark: Callable[[], SparkSession]) -> None:
        """`spark` is called only for a script that has no recording."""
        self.spark = spark
        self.release = jars.delta_release()
        self.folder = places.cache() / "answers" / self.release

    def answer(self, script: list[str]) -> list[Step]:
        file = self.folder / f"{hashlib.sha256(json.dumps(script).encode()).hexdigest()[:32]}.json.gz"
        if not file.exists():
            save(file, recorder.record(self.spark(), script))
        return load(file)


def save(file: Path, steps: list[Step]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_suffix(f".{os.getpid()}")
    unfinished.write_bytes(gzip.compress(json.dumps([asdict(step) for step in steps]).encode()))
    unfinished.rename(file)


def load(file: Path) -> list[Step]:
    steps = json.loads(gzip.decompress(file.read_bytes()))
    return [Step(**step | {"verdict": Verdict(**step["verdict"])}) for step in steps]
