"""What each engine answers to a statement, rows included, in the form of `deltaddl --format json`."""

import base64
import json
import math
import struct
import subprocess
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession, types

from judge import command, places
from judge.answers import Verdict
from judge.recorder import CLASS_IN_MESSAGE

PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True  # It prints every error, with its stack.


@dataclass
class Result:
    verdict: Verdict = field(default_factory=Verdict)
    names: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    rows: list[list[Any]] = field(default_factory=list)

    def row_texts(self, ordered: bool) -> list[str]:
        """Text tells 1 from 1.0, and 0.0 from -0.0."""
        texts = [json.dumps(with_sorted_maps(row), ensure_ascii=False) for row in self.rows]
        return texts if ordered else sorted(texts)

    def __str__(self) -> str:
        columns = ", ".join(f"{name} {kind}" for name, kind in zip(self.names, self.types, strict=True))
        return str(self.verdict) if self.verdict.failed else f"ok ({columns}) {' '.join(self.row_texts(True))}"


def with_sorted_maps(value: Any) -> Any:
    """PySpark does not keep the order of a map's entries."""
    if isinstance(value, dict):
        return {key: with_sorted_maps(item) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    items = [*map(with_sorted_maps, value)]
    is_map = all(isinstance(item, dict) and [*item] == ["key", "value"] for item in items)
    return sorted(items, key=json.dumps) if is_map else items


def our_results(warehouse: Path, script: list[str], dialect: str = "spark") -> list[Result]:
    options = ["--warehouse", str(warehouse), "--dialect", dialect, "--format", "json", "--keep-going"]
    process = subprocess.run(
        [places.command(), *options],
        input="".join(f"{sql};\n" for sql in script).encode(),
        capture_output=True,
        timeout=command.TIMEOUT_SECONDS,
        check=False,
    )
    results = [result_of(json.loads(line.decode())) for line in process.stdout.splitlines()]
    trouble = f"exit status {process.returncode}, {process.stderr.decode(errors='replace')}"
    return results + [Result(Verdict(command.NO_ANSWER, trouble))] * (len(script) - len(results))


def result_of(line: dict[str, Any]) -> Result:
    columns = line.get("columns", [])
    names, kinds = ([column[key] for column in columns] for key in ("name", "type"))
    return Result(command.verdict_of(line), names, kinds, line.get("rows", []))


def spark_result(spark: SparkSession, sql: str) -> Result:
    try:
        frame = spark.sql(sql)
        columns = frame.schema.fields
        rows = frame.collect() if columns else []
    except PySparkException as error:
        return failure(str(error))
    except Py4JJavaError as error:
        cause = error.java_exception
        while not CLASS_IN_MESSAGE.match(cause.getMessage() or "") and cause.getCause():
            cause = cause.getCause()
        return failure(cause.getMessage() or cause.toString())
    return Result(
        names=[column.name for column in columns],
        types=[column.dataType.simpleString() for column in columns],
        rows=[[as_json(cell, column.dataType) for cell, column in zip(row, columns, strict=True)] for row in rows],
    )


def failure(message: str) -> Result:
    named = CLASS_IN_MESSAGE.match(message)
    return Result(Verdict(named[1] if named else "", " ".join(message.split())[:300]))


def as_json(value: Any, kind: types.DataType) -> Any:
    if value is None:
        return None
    if isinstance(kind, types.StructType):
        return {part.name: as_json(item, part.dataType) for item, part in zip(value, kind.fields, strict=True)}
    if isinstance(kind, types.ArrayType):
        return [as_json(item, kind.elementType) for item in value]
    if isinstance(kind, types.MapType):
        return [{"key": as_json(k, kind.keyType), "value": as_json(v, kind.valueType)} for k, v in value.items()]
    match value:
        case float() if not math.isfinite(value):
            return json.dumps(value)
        case float() if isinstance(kind, types.FloatType):
            spellings = (float(f"{value:.{digits}e}") for digits in range(1, 9))
            return next(short for short in spellings if struct.pack("f", short) == struct.pack("f", value))
        case Decimal() if isinstance(kind, types.DecimalType):
            return f"{value:.{kind.scale}f}"
        case datetime():
            moment = value.astimezone(UTC).replace(tzinfo=None) if isinstance(kind, types.TimestampType) else value
            return moment.isoformat(" ", "microseconds").rstrip("0").rstrip(".")
        case date():
            return value.isoformat()
        case bytes() | bytearray():
            return base64.b64encode(value).decode()
    return value
