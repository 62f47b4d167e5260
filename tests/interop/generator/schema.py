"""Nested types: making them, printing them and walking their paths."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from generator import names
from generator.dice import Dice

INTEGERS = ["TINYINT", "SMALLINT", "INT", "BIGINT"]
NUMBERS = [*INTEGERS, "FLOAT", "DOUBLE", "DECIMAL(10,2)", "DECIMAL(5,0)", "DECIMAL(20,4)"]
STRINGS = ["STRING", "VARCHAR(10)", "CHAR(3)"]
USUAL = [*NUMBERS, *STRINGS, "INT", "INT", "INT", "STRING", "STRING", "DATE", "DATE", "TIMESTAMP", "BOOLEAN", "BINARY"]
UNUSUAL = ["TIMESTAMP_NTZ", "TIMESTAMP_NTZ", "VARIANT", "DECIMAL(38,18)", "DECIMAL", "TIMESTAMP_LTZ", "NUMERIC(7)"]
UNSTORABLE = ["INTERVAL DAY", "INTERVAL YEAR TO MONTH", "VOID", "DECIMAL(40,2)", "DECIMAL(3,5)", "TEXT", "CHAR"]
SYNONYMS = {"TINYINT": "BYTE", "SMALLINT": "SHORT", "INT": "INTEGER", "BIGINT": "LONG", "FLOAT": "REAL"}
WIDER = {
    "TINYINT": ["SMALLINT", "INT", "BIGINT", "DOUBLE", "DECIMAL(10,0)"],
    "SMALLINT": ["INT", "BIGINT", "DOUBLE", "DECIMAL(12,2)"],
    "INT": ["BIGINT", "BIGINT", "DOUBLE", "DECIMAL(10,0)", "DECIMAL(20,4)"],
    "BIGINT": ["DECIMAL(20,0)", "DECIMAL(25,5)"],
    "FLOAT": ["DOUBLE"],
    "DATE": ["TIMESTAMP_NTZ"],
    "DECIMAL(5,0)": ["DECIMAL(10,2)", "DECIMAL(10,0)"],
    "DECIMAL(10,0)": ["DECIMAL(12,2)", "DECIMAL(20,0)"],
    "DECIMAL(10,2)": ["DECIMAL(12,2)", "DECIMAL(20,4)"],
    "DECIMAL(12,2)": ["DECIMAL(20,4)"],
    "DECIMAL(20,4)": ["DECIMAL(25,5)", "DECIMAL(38,18)"],
    "CHAR(3)": ["VARCHAR(3)", "VARCHAR(10)", "STRING"],
    "VARCHAR(10)": ["VARCHAR(20)", "STRING"],
}
CONTAINERS = ("STRUCT", "ARRAY", "MAP")


@dataclass(eq=False)
class Node:
    """A struct's field, or an array's element, or a map's key or value."""

    name: str
    type: str
    children: list["Node"] = field(default_factory=list)
    not_null: bool = False
    comment: str = ""
    pinned: bool = False  # Something depends on it, so it cannot be dropped.

    def child_names(self) -> list[str]:
        return [child.name for child in self.children]

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Place:
    path: tuple[str, ...]
    node: Node
    parent: Node
    in_collection: bool

    @property
    def is_field(self) -> bool:
        return self.parent.type == "STRUCT"

    @property
    def is_leaf(self) -> bool:
        return self.node.type not in CONTAINERS


def places(parent: Node, prefix: tuple[str, ...] = (), in_collection: bool = False) -> list[Place]:
    inside = in_collection or parent.type != "STRUCT"
    found = []
    for child in parent.children:
        path = (*prefix, child.name)
        found += [Place(path, child, parent, inside), *places(child, path, inside)]
    return found


def random_node(dice: Dice, name: str, depth: int, mapped: bool) -> Node:
    kind = dice.weighted({"leaf": 66, "STRUCT": 18, "ARRAY": 9, "MAP": 7}) if depth else "leaf"
    if kind == "STRUCT":
        return Node(name, kind, random_fields(dice, dice.randint(1, 3), depth - 1, mapped))
    if kind == "ARRAY":
        return Node(name, kind, [random_node(dice, "element", depth - 1, mapped)])
    if kind == "MAP":
        key = random_node(dice, "key", depth - 1 if dice.chance(0.3) else 0, mapped)
        return Node(name, kind, [key, random_node(dice, "value", depth - 1, mapped)])
    return Node(name, dice.mostly(USUAL, UNUSUAL, 0.04))


def random_fields(dice: Dice, count: int, depth: int, mapped: bool) -> list[Node]:
    fields: list[Node] = []
    for _ in range(count):
        node = random_node(dice, names.fresh(dice, (other.name for other in fields), mapped), depth, mapped)
        node.comment = dice.maybe(0.1, names.text(dice))
        fields.append(node)
    return fields


def type_sql(dice: Dice, node: Node) -> str:
    if node.type == "STRUCT":
        separator = dice.choice([": ", " "])
        return f"STRUCT<{', '.join(field_sql(dice, child, separator) for child in node.children)}>"
    if node.children:
        return f"{node.type}<{', '.join(type_sql(dice, child) for child in node.children)}>"
    spelling = SYNONYMS.get(node.type, node.type) if dice.chance(0.15) else node.type
    return spelling.lower() if dice.chance(0.15) else spelling


def field_sql(dice: Dice, node: Node, separator: str = " ") -> str:
    not_null = " NOT NULL" if node.not_null else ""
    comment = f" COMMENT {node.comment}" if node.comment else ""
    return f"{names.quote(node.name)}{separator}{type_sql(dice, node)}{not_null}{comment}"
