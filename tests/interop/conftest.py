"""One Spark for the whole suite, and a fresh table for each test."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

from judge import places
from judge.oracle import Oracle
from judge.shared_table import SharedTable
from judge.spark import local_spark


def pytest_configure() -> None:
    if not places.command().is_file():
        raise pytest.UsageError(f"{places.command()} does not exist: build it, or name the command in DELTADDL")


@pytest.fixture(scope="session")
def spark() -> Iterator[SparkSession]:
    with local_spark() as session:
        yield session


@pytest.fixture(scope="session")
def oracle(spark: SparkSession) -> Oracle:
    return Oracle(lambda: spark)


@pytest.fixture
def table(spark: SparkSession, tmp_path: Path) -> SharedTable:
    return SharedTable(spark, tmp_path)
