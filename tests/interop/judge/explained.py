"""The differences from Spark that are meant. docs/interop.md lists them for readers."""

import re
from dataclasses import dataclass

from judge.comparison import Difference

SPECIFICATION = "4.0.1"


@dataclass(frozen=True)
class Rule:
    """Patterns for the statement and for each engine's answer; all three must be found."""

    reason: str
    statement: str
    spark: str
    ours: str

    def covers(self, difference: Difference) -> bool:
        pairs = [(self.statement, difference.script[-1]), (self.spark, difference.spark), (self.ours, difference.ours)]
        return all(re.search(pattern, text) for pattern, text in pairs)


DELIBERATE: list[Rule] = []

NEWER_RELEASE: list[Rule] = []


def explanation(difference: Difference, release: str) -> str | None:
    rules = DELIBERATE if release == SPECIFICATION else DELIBERATE + NEWER_RELEASE
    return next((rule.reason for rule in rules if rule.covers(difference)), None)
