"""Replays a script that Spark has answered, and finds where deltaddl does something else."""

import re
from dataclasses import dataclass, field

from judge import answers, command, history
from judge.answers import Step, Verdict

UNSTABLE_CLASS = re.compile(r"$|_LEGACY|INTERNAL_ERROR")
STATEMENT_KIND = re.compile(
    r"ALTER TABLE \S+ ((?:DROP|ADD) [A-Z]{3}|[A-Z]+)|[A-Z]+(?: OR REPLACE)?(?: TEMP\w*)?(?: [A-Z]{4,})?"
)


@dataclass(frozen=True)
class Difference:
    script: list[str]  # The engines differ on its last statement.
    spark: str
    ours: str
    symptom: str

    @property
    def kind(self) -> str:
        """Differences of one kind probably have one cause."""
        head = STATEMENT_KIND.match(self.script[-1])
        return f"{(head[1] or head[0]) if head else '?'}: {self.symptom}"

    def __str__(self) -> str:
        return "".join(f"{sql};\n" for sql in self.script) + f"-- Spark:    {self.spark}\n-- deltaddl: {self.ours}"


@dataclass
class Comparison:
    compared: int = 0  # Once the tables differ, the rest of a script says nothing and is not counted.
    differences: list[Difference] = field(default_factory=list)


def compare(steps: list[Step]) -> Comparison:
    verdicts, _ = command.run_in_empty_warehouse(script_of(steps))
    parted = next((i for i, step in enumerate(steps) if part_ways(step.verdict, verdicts[i])), len(steps))
    if in_logs := first_log_difference(steps[:parted]):
        agreed = len(in_logs.script) - 1
        return Comparison(agreed + 1, [*class_differences(steps[:agreed], verdicts), in_logs])
    if parted == len(steps):
        return Comparison(parted, class_differences(steps, verdicts))
    step = steps[parted]
    difference = verdict_difference(steps[: parted + 1], verdicts[parted])
    if step.verdict.failed and not step.appended and not step.removed:
        # Spark's tables are as if the statement were not there, so the rest can still be judged.
        rest = compare(steps[:parted] + steps[parted + 1 :])
        return Comparison(rest.compared + 1, [difference, *rest.differences])
    return Comparison(parted + 1, [*class_differences(steps[:parted], verdicts), difference])


def script_of(steps: list[Step]) -> list[str]:
    return [step.sql for step in steps]


def part_ways(spark: Verdict, ours: Verdict) -> bool:
    return spark.failed != ours.failed or ours.error == command.NO_ANSWER


def main_class(verdict: Verdict) -> str:
    if verdict.error is None:
        return "ok"
    return "any error" if UNSTABLE_CLASS.match(verdict.error) else verdict.error.partition(".")[0]


def class_differences(steps: list[Step], verdicts: list[Verdict]) -> list[Difference]:
    return [
        verdict_difference(steps[: index + 1], verdicts[index])
        for index, step in enumerate(steps)
        if main_class(step.verdict) not in ("any error", main_class(verdicts[index]))
    ]


def verdict_difference(steps: list[Step], ours: Verdict) -> Difference:
    spark = steps[-1].verdict
    return Difference(script_of(steps), str(spark), str(ours), f"{main_class(spark)} in Spark, {main_class(ours)} here")


def first_log_difference(steps: list[Step]) -> Difference | None:
    # Dropping a table deletes its log, so look just before each drop as well as at the end.
    start = 0
    for end in [*(index for index, step in enumerate(steps) if step.removed), len(steps)]:
        if log_difference(steps[:end]):
            return next(filter(None, (log_difference(steps[:length]) for length in range(start + 1, end + 1))))
        start = end
    return None


def log_difference(steps: list[Step]) -> Difference | None:
    _, ours = command.run_in_empty_warehouse(script_of(steps))
    # Spark moves the folder of a renamed table; deltaddl leaves it where it is.
    moved = any(step.removed and step.appended for step in steps)
    mismatch = history.first_mismatch(answers.logs_after(steps), ours, by_path=not moved)
    if not mismatch:
        return None
    fact = re.search(r"/\d+/(\w+)(?:.*(/[^/]*[^/\d]))?", mismatch.where)
    symptom = f"{fact[1]}{fact[2] or ''} differs" if fact else "commits differ"
    return Difference(
        script_of(steps), f"{mismatch.where} is {mismatch.spark}", f"{mismatch.where} is {mismatch.ours}", symptom
    )
