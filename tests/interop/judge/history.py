"""Reduces Delta logs to the facts that two engines must agree on."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from judge.answers import Action, Logs

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
ABSENT = "nothing"


@dataclass(frozen=True)
class Mismatch:
    where: str
    spark: str
    ours: str


def states(commits: list[list[Action]]) -> list[dict[str, Any]]:
    """The table after each commit. UUIDs are numbered as they appear, which keeps their identity visible."""
    state: dict[str, Any] = {}
    versions = []
    for commit in commits:
        state = state | {"operation": None}
        for action in commit:
            state |= facts(action)
        versions.append(state)
    seen: dict[str, int] = {}
    text = UUID.sub(lambda uuid: f"uuid{seen.setdefault(uuid[0], len(seen))}", json.dumps(versions, sort_keys=True))
    numbered: list[dict[str, Any]] = json.loads(text)
    return numbered


def facts(action: Action) -> dict[str, Any]:
    match action:
        case {"commitInfo": info}:
            return {"operation": info["operation"]}
        case {"protocol": protocol}:
            features = {key: sorted(protocol[key]) for key in ("readerFeatures", "writerFeatures") if key in protocol}
            return {"protocol": protocol | features}
        case {"metaData": metadata}:
            properties = dict(metadata["configuration"])
            if "delta.inCommitTimestampEnablementTimestamp" in properties:
                properties["delta.inCommitTimestampEnablementTimestamp"] = "a time"
            return {
                "schema": json.loads(metadata["schemaString"]),
                "partitioning": metadata["partitionColumns"],
                "description": metadata.get("description"),
                "properties": properties,
            }
        case {"domainMetadata": {"domain": "delta.clustering", "removed": removed, "configuration": text}}:
            return {"clustering": None if removed else json.loads(text)["clusteringColumns"]}
    return {}


def first_mismatch(spark: Logs, ours: Logs, by_path: bool) -> Mismatch | None:
    return next(mismatches("", histories(spark, by_path), histories(ours, by_path)), None)


def histories(logs: Logs, by_path: bool) -> dict[str, Any]:
    """Tables are told apart by their folders, or else by their first schemas."""
    if by_path:
        return {path: states(commits) for path, commits in logs.items()}
    ordered = sorted(map(states, logs.values()), key=lambda versions: json.dumps([versions[0]["schema"], versions]))
    return {f"table {number}": versions for number, versions in enumerate(ordered)}


def mismatches(where: str, spark: Any, ours: Any) -> Iterator[Mismatch]:
    if isinstance(spark, dict) and isinstance(ours, dict):
        for key in spark | ours:
            yield from mismatches(f"{where}/{key}", spark.get(key, ABSENT), ours.get(key, ABSENT))
    elif isinstance(spark, list) and isinstance(ours, list) and len(spark) == len(ours):
        for index, (theirs, mine) in enumerate(zip(spark, ours, strict=True)):
            yield from mismatches(f"{where}/{index}", theirs, mine)
    elif json.dumps(spark) != json.dumps(ours):
        yield Mismatch(where, outline(spark), outline(ours))


def outline(value: Any) -> str:
    """Lists of commits and of fields are shown by their names alone."""
    if isinstance(value, list):
        value = [item.get("operation") or item.get("name", item) if isinstance(item, dict) else item for item in value]
    return json.dumps(value, ensure_ascii=False)
