"""Cuts a difference's script down to the statements, columns and properties that matter."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from generator.scripts import TOKEN
from judge import command
from judge.comparison import Difference, compare
from judge.oracle import Oracle

Script = list[str]

OPTIONAL_CLAUSE = re.compile(r"(?i) (USING DELTA|NOT NULL|(COMMENT|LOCATION) '(\\.|[^'])*'|TBLPROPERTIES \([^()]*\))")


def shrink(difference: Difference, oracle: Oracle) -> Difference:
    def our_error(script: Script) -> str | None:
        return command.run_in_empty_warehouse(script)[0][-1].error

    def reproduce(script: Script) -> Difference | None:
        found = compare(oracle.answer(script)).differences
        return next((other for other in found if other.kind == difference.kind and other.script == script), None)

    # deltaddl answers a hundred times sooner than Spark, so it vets each candidate first.
    expected = our_error(difference.script)
    if guess := reproduce(minimise(difference.script, lambda script: our_error(script) == expected)):
        return guess
    shortest = minimise(difference.script, lambda script: our_error(script) == expected and bool(reproduce(script)))
    return reproduce(shortest) or difference


def minimise(script: Script, holds: Callable[[Script], bool]) -> Script:
    """A script that ends in the same statement, and from which nothing more can be cut."""
    size = len(script)
    while size := size // 2:
        for end in range(len(script) - 1, 0, -size):
            if holds(candidate := script[: max(end - size, 0)] + script[end:]):
                script = candidate
    for index in reversed(range(len(script))):
        script = without_needless_items(script, index, holds)
    return script


def without_needless_items(script: Script, index: int, holds: Callable[[Script], bool]) -> Script:
    original, needed = script, 0
    while cuts := list(item_cuts(script[index]))[needed:]:
        if holds(candidate := [*script[:index], cuts[0], *script[index + 1 :]]):
            script = candidate
        else:
            needed += 1
    return script if script == original else without_needless_items(script, index, holds)


def item_cuts(sql: str) -> Iterator[str]:
    """The statement without one optional clause, or without one item of a bracketed list, outer lists first."""
    yield from (sql[: clause.start()] + sql[clause.end() :] for clause in OPTIONAL_CLAUSE.finditer(sql))
    open_lists: list[list[int]] = []
    closed_lists: list[list[int]] = []  # Where each list's brackets and commas are.
    for token in TOKEN.finditer(sql):
        follows_type = sql[: token.start()].endswith(("STRUCT", "ARRAY", "MAP"))
        if token[0] == "(" or (token[0] == "<" and follows_type):
            open_lists.append([token.start()])
        elif open_lists and token[0] == ",":
            open_lists[-1].append(token.start())
        elif open_lists and sql[open_lists[-1][0]] + token[0] in ("()", "<>"):
            closed_lists.append([*open_lists.pop(), token.start()])
    for marks in sorted(closed_lists):
        if len(marks) > 2 and not sql[: marks[0]].upper().endswith("DECIMAL"):
            yield sql[: marks[0] + 1] + sql[marks[1] + 1 :].lstrip()
            yield from (sql[:comma] + sql[end:] for comma, end in pairwise(marks[1:]))
