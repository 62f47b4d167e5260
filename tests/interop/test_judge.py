"""The judge must notice differences, or its silence would mean nothing."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from generator.scripts import script
from judge.answers import Verdict
from judge.comparison import compare
from judge.shrink import minimise

SCRIPT = [
    "CREATE TABLE t (a INT, b INT) CLUSTER BY (a) TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'team' = 'x')",
    "ALTER TABLE t DROP COLUMN nope",
    "ALTER TABLE t RENAME COLUMN b TO c",
    "DROP TABLE t",
]


def action(step, name):
    return next(action[name] for action in step.appended["t"][0] if name in action)


@pytest.fixture
def steps(oracle):
    return oracle.answer(SCRIPT)


def test_agreement_counts_every_statement(steps):
    comparison = compare(steps)
    assert (comparison.compared, comparison.differences) == (len(SCRIPT), [])


@pytest.mark.parametrize(
    ("verdict", "differs"),
    [
        (Verdict(), True),
        (Verdict("OTHER_CLASS"), True),
        (Verdict("UNRESOLVED_COLUMN.OTHER"), False),
        (Verdict(""), False),
    ],
)
def test_verdicts_and_main_classes_are_compared(steps, verdict, differs):
    steps[1].verdict = verdict
    assert [difference.script for difference in compare(steps).differences] == [SCRIPT[:2]] * differs


@pytest.mark.parametrize(
    ("index", "name", "change", "symptom"),
    [
        (2, "commitInfo", {"operation": "WRITE"}, "operation"),
        (2, "metaData", {"schemaString": '{"type":"struct","fields":[]}'}, "schema"),
        (2, "metaData", {"configuration": {}}, "properties"),
        (0, "protocol", {"minReaderVersion": 1}, "protocol"),
        (0, "domainMetadata", {"removed": True}, "clustering"),
    ],
)
def test_commits_are_compared_even_if_the_table_is_dropped_later(steps, index, name, change, symptom):
    action(steps[index], name).update(change)
    [difference] = compare(steps).differences
    assert difference.script == SCRIPT[: index + 1]
    assert difference.symptom.startswith(symptom)


def test_shrinking_cuts_statements_and_list_items():
    long = [
        "SET x = 1",
        "CREATE TABLE t (a MAP<INT, INT>, s STRUCT<x: INT, y: INT>, b INT)",
        "SET y = 2",
        "DROP TABLE t",
    ]
    assert minimise(long, lambda cut: "y: INT" in "".join(cut)) == ["CREATE TABLE t (s STRUCT<y: INT>)", "DROP TABLE t"]


def test_scripts_depend_on_the_seed_alone():
    program = "from generator.scripts import script; print(ascii([script(seed) for seed in range(50)]))"
    elsewhere = subprocess.check_output(
        [sys.executable, "-c", program], cwd=Path(__file__).parent, env=os.environ | {"PYTHONHASHSEED": "1"}, text=True
    )
    assert elsewhere.strip() == ascii([script(seed) for seed in range(50)])
