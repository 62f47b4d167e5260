"""Scripts that mix changes of rows with changes of schema on one table, and read it in between."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from generator.dice import Dice

STATEMENTS_PER_SCRIPT = 16
LITERALS = {
    "INT": ["0", "1", "2", "-7", "2147483647"],
    "BIGINT": ["0L", "1L", "3000000000L", "-9223372036854775807L"],
    "DOUBLE": ["0.5D", "-1.25D", "1e300", "double('NaN')"],
    "DECIMAL(9,2)": ["0.00", "1.50", "-99.99", "9999999.99"],
    "STRING": ["'a'", "'b c'", "'é/=%'", "''", "'12'"],
    "BOOLEAN": ["true", "false"],
    "DATE": ["DATE '2024-02-29'", "DATE '1969-12-31'", "DATE '9999-12-31'"],
    "TIMESTAMP": ["TIMESTAMP '2024-02-29 23:59:59.999999'", "TIMESTAMP '1969-12-31 23:59:59.5'"],
}
CHANGES = {
    "INT": ["{} + 1", "{} % 2", "- {}"],
    "BIGINT": ["{} * 2", "{} div 2"],
    "DOUBLE": ["{} / 2", "round({})"],
    "DECIMAL(9,2)": ["{} / 3", "{} * 1.5"],
    "STRING": ["upper({})", "{} || 'x'", "substr({}, 2)"],
    "BOOLEAN": ["NOT {}"],
    "DATE": ["{} - 1", "trunc({}, 'month')"],
    "TIMESTAMP": ["{} - INTERVAL 1 HOUR", "date_trunc('day', {})"],
}
ORDER_OF_BOOLEANS = re.compile(r"(<|>=) (true|false)")  # Spark cannot replace by such a condition.
WIDER = {"INT": ["BIGINT", "DOUBLE"]}
MAPPED = "delta.columnMapping.mode = 'name'"
PROPERTIES = {
    "delta.enableChangeDataFeed = true": 0.25,
    "delta.enableDeletionVectors = true": 0.15,
    "delta.enableRowTracking = true": 0.15,
    "delta.checkpointInterval = 4": 0.2,
}


@dataclass
class Column:
    name: str
    kind: str  # STRUCT, ARRAY, MAP or a key of LITERALS
    parts: list["Column"] = field(default_factory=list)
    is_kept: bool = False  # It is never dropped.

    def type(self) -> str:
        if self.kind == "STRUCT":
            return f"STRUCT<{', '.join(f'{part.name}: {part.type()}' for part in self.parts)}>"
        return f"{self.kind}<{', '.join(part.type() for part in self.parts)}>" if self.parts else self.kind


@dataclass
class Table:
    """What the table is if every statement so far did what it was meant to."""

    dice: Dice
    root: Column = field(default_factory=lambda: Column("", "STRUCT"))
    partition: Column | None = None
    mapped: bool = False
    names: int = 0
    dropped: list[str] = field(default_factory=list)

    def new_column(self, depth: int = 0) -> Column:
        self.names += 1
        name = f"c{self.names}"
        kind = self.dice.mostly([*LITERALS], ["STRUCT", "STRUCT", "ARRAY", "MAP"], [0.35, 0.25, 0][min(depth, 2)])
        if kind == "STRUCT":
            parts = [self.new_column(depth + 1) for _ in range(self.dice.randint(2, 3))]
            self.dice.choice(parts).is_kept = True  # Spark reads a struct as NULL if its file has none of its fields.
            return Column(name, kind, parts)
        if kind in LITERALS:
            return Column(name, kind)
        held = self.new_column(depth + 1)
        held.name = "element" if kind == "ARRAY" else "value"
        return Column(name, kind, [held] if kind == "ARRAY" else [Column("key", "INT"), held])

    def literal(self, column: Column, nulls: float = 0.2) -> str:
        # Spark's INSERT can turn a NULL struct into a struct of NULLs, so none is written.
        if column.kind == "STRUCT":
            return f"named_struct({', '.join(f'{part.name!r}, {self.literal(part)}' for part in column.parts)})"
        if self.dice.chance(nulls):
            return f"CAST(NULL AS {column.type()})"
        if column.kind == "ARRAY":
            return f"array({', '.join(self.literal(column.parts[0]) for _ in range(self.dice.few()))})"
        if column.kind == "MAP":
            return f"map({', '.join(f'{key}, {self.literal(column.parts[1])}' for key in range(self.dice.few()))})"
        return self.dice.choice(LITERALS[column.kind])

    def values(self, columns: list[Column]) -> str:
        rows = (", ".join(map(self.literal, columns)) for _ in range(self.dice.randint(1, 4)))
        return f"VALUES {', '.join(f'({row})' for row in rows)}"

    def leaves(self) -> list[tuple[str, Column]]:
        """The plain values that an expression can name."""
        return [(path, column) for path, column, _ in walk(self.root, structs_only=True) if not column.parts]

    def condition(self) -> str:
        path, column = self.dice.choice(self.leaves())
        one, other = self.literal(column, 0), self.literal(column, 0.1)
        tests = [f"= {one}", f"<> {one}", f"< {one}", f">= {one}", f"IN ({one}, {other})", "IS NULL", "IS NOT NULL"]
        test = f"{path} {self.dice.choice(tests)}"
        if self.dice.chance(0.3):
            return f"{self.dice.maybe(0.3, 'NOT ')}({test} {self.dice.choice(['AND', 'OR'])} {self.condition()})"
        return test

    def where(self, probability: float) -> str:
        return self.dice.maybe(probability, f" WHERE {self.condition()}")

    def any_field(self) -> tuple[str, Column, Column]:
        """A column or a struct's field, at any depth, with what holds it."""
        return self.dice.choice([entry for entry in walk(self.root, structs_only=False) if entry[2].kind == "STRUCT"])


def walk(holder: Column, structs_only: bool, prefix: str = "") -> Iterator[tuple[str, Column, Column]]:
    for part in holder.parts:
        yield prefix + part.name, part, holder
        if part.kind == "STRUCT" or not structs_only:
            yield from walk(part, structs_only, f"{prefix}{part.name}.")


def create(t: Table) -> str:
    t.root.parts = [Column("id", "INT", is_kept=True), *(t.new_column() for _ in range(t.dice.randint(2, 4)))]
    t.partition = t.dice.choice([None, None, *(part for part in t.root.parts if not part.parts)])
    t.mapped = t.dice.chance(0.6)
    properties = [text for text, share in PROPERTIES.items() if t.dice.chance(share)] + [MAPPED] * t.mapped
    return (
        f"CREATE TABLE t ({', '.join(f'{part.name} {part.type()}' for part in t.root.parts)})"
        + (f" PARTITIONED BY ({t.partition.name})" if t.partition else "")
        + f" TBLPROPERTIES ({', '.join(['delta.enableTypeWidening = true', *properties])})"
    )


def insert(t: Table) -> str:
    return f"INSERT {t.dice.mostly(['INTO'], ['OVERWRITE'])} t {t.values(t.root.parts)}"


def insert_some_columns(t: Table) -> str:
    columns = [part for part in t.root.parts if part.parts or part.name == "id" or t.dice.chance(0.5)]
    t.dice.shuffle(columns)
    return f"INSERT INTO t ({', '.join(column.name for column in columns)}) {t.values(columns)}"


def insert_own_rows(t: Table) -> str:
    condition = t.condition()
    replaces = t.dice.chance(0.4) and not ORDER_OF_BOOLEANS.search(condition)
    return f"INSERT INTO t{f' REPLACE WHERE {condition}' * replaces} SELECT * FROM t WHERE {condition}"


def update(t: Table) -> str:
    assignments = [
        f"{path} = {t.dice.choice(CHANGES[column.kind]).format(path) if t.dice.chance(0.6) else t.literal(column)}"
        for path, column in t.dice.some(t.leaves(), t.dice.few())
    ]
    return f"UPDATE t SET {', '.join(assignments)}{t.where(0.7)}"


def delete(t: Table) -> str:
    return f"DELETE FROM t{t.where(0.95)}"


def select(t: Table) -> str:
    (key, _), (other, _) = t.dice.choices(t.leaves(), k=2)
    if t.dice.chance(0.5):
        return f"SELECT {key} AS k, count(*), max({other}) AS most FROM t{t.where(0.4)} GROUP BY {key}"
    return f"SELECT * FROM t{t.where(0.8)}"


def add_column(t: Table) -> str:
    structs = [(f"{path}.", column) for path, column, _ in walk(t.root, structs_only=False) if column.kind == "STRUCT"]
    prefix, holder = t.dice.choice([("", t.root), *structs])
    column = t.new_column(depth=2)
    column.name = t.dropped.pop() if t.dropped else column.name
    first = t.dice.chance(0.3)
    holder.parts.insert(0 if first else len(holder.parts), column)
    return f"ALTER TABLE t ADD COLUMN {prefix}{column.name} {column.type()}{' FIRST' * first}"


def drop_column(t: Table) -> str:
    path, column, holder = t.any_field()
    if column.is_kept:
        return select(t)
    if t.mapped and column is not t.partition:
        holder.parts.remove(column)
        t.dropped.append(column.name)
    return f"ALTER TABLE t DROP COLUMN {path}"


def rename_column(t: Table) -> str:
    path, column, _ = t.any_field()
    if column.name == "id":
        return select(t)
    name = f"{column.name}r"
    column.name = name if t.mapped else column.name
    return f"ALTER TABLE t RENAME COLUMN {path} TO {name}"


def widen(t: Table) -> str:
    path, column = t.dice.choice([leaf for leaf in t.leaves() if leaf[1].kind in WIDER] or t.leaves())
    column.kind = t.dice.choice(WIDER.get(column.kind, [column.kind]))
    return f"ALTER TABLE t ALTER COLUMN {path} TYPE {column.kind}"


def switch_mapping(t: Table) -> str:
    t.mapped = not t.mapped
    return f"ALTER TABLE t SET TBLPROPERTIES (delta.columnMapping.mode = '{'name' if t.mapped else 'none'}')"


def add_constraint(t: Table) -> str:
    t.names += 1
    return f"ALTER TABLE t ADD CONSTRAINT k{t.names} CHECK (id {t.dice.choice(['< 9', 'IS NULL OR id <> 2'])})"


MAKERS: dict[Callable[[Table], str], float] = {
    insert: 14,
    insert_some_columns: 6,
    insert_own_rows: 5,
    update: 14,
    delete: 8,
    select: 18,
    add_column: 9,
    drop_column: 10,
    rename_column: 6,
    widen: 4,
    switch_mapping: 4,
    add_constraint: 2,
}


def script(seed: int) -> list[str]:
    t = Table(Dice(seed))
    statements = [create(t), insert(t)]
    statements += [t.dice.weighted(MAKERS)(t) for _ in range(STATEMENTS_PER_SCRIPT - 3)]
    return [*statements, "SELECT * FROM t"]
