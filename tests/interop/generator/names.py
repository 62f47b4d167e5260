"""Names and string literals, and the ways to spell them."""

import re
from collections.abc import Iterable

from generator.dice import Dice

PLAIN = ["a", "b", "c", "d", "e", "id", "qty", "ts", "Price", "userId", "TOTAL", "x1", "_n", "city", "tag", "zip"]
KEYWORDS = ["key", "value", "element", "date", "order", "comment", "first", "after", "type", "column", "check"]
QUOTED = ["a.b", "x-y", "größe", "名前", "É", "1st", "42", "c#", "it's", "_change_type", "_commit_version"]
NEED_MAPPING = ["col 1", "x,y", "f(x)", "k=v", "{z}", "p;q"]
TEXTS = ["'note'", "'Two words'", "''", "'it\\'s'", '"double"', "'naïve ☃'", "'a;b -- c'", "'line\\nbreak'"]


def is_storable_unmapped(name: str) -> bool:
    return name not in NEED_MAPPING


def fresh(dice: Dice, taken: Iterable[str], mapped: bool) -> str:
    used = {name.lower() for name in taken}
    [pool] = dice.choices([PLAIN, KEYWORDS, QUOTED, NEED_MAPPING, ["t`k"]], [70, 15, 8, 6 if mapped else 0.2, 0.15])
    free = [name for name in pool if name.lower() not in used]
    return dice.choice(free) if free else f"n{dice.randrange(1000)}"


def quote(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) else backquote(name)


def backquote(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def recase(dice: Dice, name: str) -> str:
    other = dice.choice([name.upper(), name.lower(), name.swapcase()])
    return other if other.lower() == name.lower() else name


def spell(dice: Dice, name: str) -> str:
    """A reference to the name, sometimes in another case or needlessly quoted."""
    spelling = recase(dice, name) if dice.chance(0.12) else name
    return backquote(spelling) if dice.chance(0.08) else quote(spelling)


def spell_path(dice: Dice, path: Iterable[str]) -> str:
    return ".".join(spell(dice, name) for name in path)


def text(dice: Dice) -> str:
    return dice.choice(TEXTS)


def literal(value: str) -> str:
    return "'" + value.replace("'", "\\'") + "'"
