"""What a script has probably built so far. A wrong guess only makes a later statement invalid."""

from dataclasses import dataclass, field

from generator import names, schema
from generator.dice import Dice
from generator.schema import Node, Place

WAREHOUSE = "@WAREHOUSE@"


@dataclass
class Table:
    name: str
    root: Node
    properties: dict[str, str] = field(default_factory=dict)
    constraints: list[str] = field(default_factory=list)
    partitioned: bool = False
    earlier_schemas: list[Node] = field(default_factory=list)

    @property
    def mapped(self) -> bool:
        return self.properties.get("delta.columnMapping.mode", "none").lower() in ("name", "id")

    @property
    def widens(self) -> bool:
        return self.properties.get("delta.enableTypeWidening", "").lower() == "true"

    @property
    def is_path(self) -> bool:
        return WAREHOUSE in self.name

    def places(self) -> list[Place]:
        return schema.places(self.root)

    def fields(self) -> list[Place]:
        return [place for place in self.places() if place.is_field]

    def plain_leaves(self) -> list[Place]:
        """Leaves that are reached through structs alone."""
        return [place for place in self.places() if place.is_leaf and not place.in_collection]

    def can_store(self, node: Node) -> bool:
        parts = list(node.walk())
        return not any(part.type in ("TIMESTAMP_NTZ", "VARIANT") for part in parts) and (
            self.mapped or all(names.is_storable_unmapped(part.name) for part in parts)
        )


@dataclass
class World:
    dice: Dice
    tables: list[Table] = field(default_factory=list)
    views: list[str] = field(default_factory=list)
    databases: list[str] = field(default_factory=list)

    def table(self) -> Table:
        """Usually the newest table, so that it gathers a history."""
        return self.dice.mostly(self.tables[-1:], self.tables, 0.15)

    def find(self, name: str) -> Table | None:
        return next((table for table in self.tables if table.name == name), None)

    def unused_table_name(self) -> str:
        prefix = f"{self.dice.choice(self.databases)}." if self.databases and self.dice.chance(0.6) else ""
        free = [prefix + name for name in ("t", "u", "Orders", "w_2") if not self.find(prefix + name)]
        return free[0] if free else f"t{self.dice.randrange(100)}"

    def refer(self, table: Table) -> str:
        if table.is_path or not self.dice.chance(0.12):
            return table.name
        qualified = table.name if "." in table.name else f"default.{table.name}"
        return self.dice.choice([table.name.upper(), qualified, f"spark_catalog.{qualified}"])

    def alter(self, table: Table) -> str:
        return f"ALTER TABLE {self.refer(table)}"

    def spell(self, place: Place) -> str:
        return names.spell_path(self.dice, place.path)

    def wrong_path(self, table: Table) -> str:
        path = self.dice.choice(table.places()).path
        step = self.dice.choice(["nope", "element", "key", "value"])
        return names.spell_path(
            self.dice, self.dice.choice([("nope",), (*path, step), ("nope", *path), (*path[:-1], step)])
        )
