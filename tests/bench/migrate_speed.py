"""Times a run with nothing to do over 1,000 applied files, against applying them.

./dev bench migrate_speed
"""

import json
import sys
import tempfile
from pathlib import Path

from wide_table import COMMAND, timed

FILES = 1000
TABLES = 50
ROUNDS = 10
MOST_SHARE = 0.1


def migration(number: int) -> str:
    table = f"t{number % TABLES}"
    if number < TABLES:
        return f"CREATE TABLE {table} (id BIGINT, name STRING);\n"
    return f"ALTER TABLE {table} ADD COLUMN c{number} INT;\n"


def migrate(scratch: Path, expected: int) -> float:
    run = timed(COMMAND, "migrate", "--format", "json", "--warehouse", scratch / "warehouse", scratch / "migrations")
    summary = json.loads(run.output.splitlines()[-1])["summary"]
    if (summary["files"], summary["applied"], summary["pending"]) != (FILES, expected, 0):
        sys.exit(f"the run ended with {summary}")
    return run.millis


def main() -> int:
    with tempfile.TemporaryDirectory(dir=COMMAND.parent) as name:
        scratch = Path(name)
        (scratch / "migrations").mkdir()
        for number in range(FILES):
            (scratch / "migrations" / f"V{number + 1}__step.sql").write_text(migration(number))
        applying = migrate(scratch, FILES)
        idle = min(migrate(scratch, 0) for _ in range(ROUNDS))
    print(f"applying {FILES} files: {applying:.0f} ms; with nothing to do: {idle:.1f} ms")
    print(f"share: {idle / applying:.3f} (under {MOST_SHARE})")
    return 0 if idle / applying < MOST_SHARE else 1


if __name__ == "__main__":
    sys.exit(main())
