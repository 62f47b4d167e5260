"""A table on disk that Spark, deltaddl and delta-rs take turns with. In SQL, `{t}` stands for it."""

import json
from pathlib import Path
from typing import Any

import pyarrow
from deltalake import DeltaTable, QueryBuilder
from pyspark.sql import SparkSession

from judge import answers, command

Row = dict[str, Any]


class SharedTable:
    def __init__(self, session: SparkSession, warehouse: Path) -> None:
        self.session = session
        self.warehouse = warehouse
        self.path = warehouse / "t"
        self.log = self.path / "_delta_log"

    def named(self, sql: str) -> str:
        return sql.replace("{t}", f"delta.`{self.path}`")

    def spark(self, *script: str) -> None:
        for sql in script:
            self.session.sql(self.named(sql))

    def deltaddl(self, *script: str) -> None:
        for sql, verdict in zip(script, command.run(self.warehouse, [*map(self.named, script)]), strict=True):
            assert not verdict.failed, f"{sql}\n{verdict}"
        self.forget()

    def refusal(self, sql: str) -> str | None:
        """The class of the error that deltaddl gives."""
        return command.run(self.warehouse, [self.named(sql)])[0].error

    def forget(self) -> None:
        """Makes Spark load the table from its files, as a new cluster would."""
        jvm: Any = self.session._jvm
        jvm.org.apache.spark.sql.delta.DeltaLog.clearCache()

    def spark_rows(self, query: str = "SELECT * FROM {t}") -> list[Row]:
        return in_order([row.asDict(recursive=True) for row in self.session.sql(self.named(query)).collect()])

    def delta_rs_rows(self) -> list[Row]:
        reader = QueryBuilder().register("t", DeltaTable(self.path)).execute("SELECT * FROM t")
        return in_order(pyarrow.table(reader.read_all()).to_pylist(maps_as_pydicts="strict"))

    def commits(self) -> list[list[answers.Action]]:
        return answers.read_logs(self.warehouse)["t"]

    def version(self) -> int:
        return int(answers.commit_files(self.warehouse)["t"][-1].stem)

    def checksum_file(self) -> Path:
        return self.log / f"{self.version():020}.crc"

    def spark_accepts_checksum(self) -> bool:
        """Has Spark replay the log and compare the result with the newest version's `.crc`."""
        self.forget()
        jvm: Any = self.session._jvm
        log = jvm.org.apache.spark.sql.delta.DeltaLog.forTable(self.session._jsparkSession, str(self.path))
        snapshot = log.unsafeVolatileSnapshot()
        no_context = getattr(snapshot, "validateChecksum$default$1")()
        return bool(snapshot.checksumOpt().isDefined() and snapshot.validateChecksum(no_context))

    def has_checkpoint(self, version: int) -> bool:
        return any(self.log.glob(f"{version:020}.checkpoint.*"))

    def rely_on_checkpoint(self, version: int) -> None:
        """Removes all else that tells this version's state: the commits before it, and every checksum."""
        assert self.has_checkpoint(version), f"version {version} has no checkpoint"
        # By exact name, since a V2 checkpoint's name ends in random digits and `.json` too.
        commits = [self.log / f"{older:020}.json" for older in range(version)]
        checksums = list(self.log.glob("0*.crc"))
        assert checksums, "the log has no checksum"
        for file in commits + checksums:
            file.unlink()
            file.with_name(f".{file.name}.crc").unlink(missing_ok=True)


def in_order(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: json.dumps(row, default=str))
