"""Statements about a table as a whole, and about databases."""

from copy import deepcopy

from generator import create, expressions, names
from generator.model import Table, World

CONSTRAINT_NAMES = ["positive", "Valid", "ck_1", "in range", "check"]


def add_constraint(world: World, table: Table) -> str:
    dice = world.dice
    name = dice.choice(CONSTRAINT_NAMES)
    if dice.chance(0.3):
        condition = expressions.doubtful_predicate(dice, table)
    else:
        condition = expressions.predicate(dice, table, pin=name not in table.constraints)
        table.constraints.append(name)
    padding = dice.maybe(0.15, " ")
    return f"{world.alter(table)} ADD CONSTRAINT {names.spell(dice, name)} CHECK ({padding}{condition}{padding})"


def drop_constraint(world: World, table: Table) -> str:
    dice = world.dice
    name = dice.mostly(table.constraints, CONSTRAINT_NAMES, 0.2)
    table.constraints = [other for other in table.constraints if other != name]
    return f"{world.alter(table)} DROP CONSTRAINT {dice.maybe(0.35, 'IF EXISTS ')}{names.spell(dice, name)}"


def cluster_by(world: World, table: Table) -> str:
    dice = world.dice
    if dice.chance(0.18):
        return f"{world.alter(table)} CLUSTER BY NONE"
    if dice.chance(0.25) or not create.clusterable(table):
        chosen = dice.some(table.places() * 2, dice.randint(1, 5))
    else:
        chosen = dice.some(create.clusterable(table), dice.few())
        for place in chosen:
            place.node.pinned |= not table.partitioned
    wrong = dice.maybe(0.05, f", {world.wrong_path(table)}")
    return f"{world.alter(table)} CLUSTER BY ({', '.join(map(world.spell, chosen))}{wrong})"


def comment_on(world: World, table: Table) -> str:
    return f"COMMENT ON TABLE {world.refer(table)} IS {world.dice.mostly(names.TEXTS, ['NULL'], 0.2)}"


def restore(world: World, table: Table) -> str:
    dice = world.dice
    version = dice.mostly(range(len(table.earlier_schemas)), [0, 99], 0.15)
    if version < len(table.earlier_schemas):
        table.root = deepcopy(table.earlier_schemas[version])
    return f"RESTORE {dice.maybe(0.7, 'TABLE ')}{world.refer(table)} {dice.maybe(0.7, 'TO ')}VERSION AS OF {version}"


def rename_table(world: World, table: Table) -> str:
    head = world.alter(table)
    name = world.dice.mostly([world.unused_table_name()], [world.table().name, *world.views], 0.25)
    if not table.is_path and not world.find(name) and name not in world.views and "." not in name + table.name:
        table.name = name
    return f"{head} RENAME TO {name}"


def drop_table(world: World, table: Table) -> str:
    name = world.dice.mostly([table.name], ["missing", *world.views], 0.3)
    if name == table.name and not table.is_path:
        world.tables.remove(table)
    return f"DROP TABLE {world.dice.maybe(0.4, 'IF EXISTS ')}{name}"


def create_database(world: World, _: Table) -> str:
    dice = world.dice
    name = dice.choice(["sales", "Lake"])
    world.databases.append(name)
    return f"CREATE {dice.choice(['DATABASE', 'SCHEMA'])} {dice.maybe(0.3, 'IF NOT EXISTS ')}{name}"


def drop_database(world: World, _: Table) -> str:
    dice = world.dice
    name = dice.mostly(world.databases, ["nowhere", "default"], 0.2)
    cascade = dice.maybe(0.5, " CASCADE")
    remaining = [table for table in world.tables if not table.name.startswith(f"{name}.")]
    if cascade or len(remaining) == len(world.tables):
        world.tables = remaining
        world.databases = [other for other in world.databases if other != name]
    return f"DROP {dice.choice(['DATABASE', 'SCHEMA'])} {dice.maybe(0.3, 'IF EXISTS ')}{name}{cascade}"
