"""Strings statements together into the script of a seed."""

import re
from collections.abc import Callable
from copy import deepcopy

from generator import columns, create, properties, tables, views
from generator.dice import Dice
from generator.model import Table, World

STATEMENTS_PER_SCRIPT = 25
TOKEN = re.compile(r"""`(?:[^`]|``)*`|'(?:[^'\\]|\\.)*'|"[^"]*"|\w+|\S""")
# These make Spark replay the log, which costs it as much as thirty other statements. So does every later change of a
# clustered table. Only every fifth script has them.
SLOW = re.compile(r"(?i)CLUSTER BY \(|ADD CONSTRAINT|^RESTORE|REPLACE TABLE|SET TBLPROPERTIES.*enableRowTracking")
SLOW_SCRIPT_PERIOD = 5

Maker = Callable[[World, Table], str]

COMMITTING: dict[Maker, float] = {
    columns.add_columns: 14,
    columns.drop_columns: 9,
    columns.rename_column: 8,
    columns.alter_columns: 22,
    columns.change_column_hive_style: 3,
    columns.replace_columns: 4,
    properties.set_properties: 11,
    properties.unset_properties: 3,
    properties.drop_feature: 2,
    tables.add_constraint: 4.5,
    tables.drop_constraint: 1.5,
    tables.cluster_by: 3,
    tables.comment_on: 1,
    tables.restore: 0.7,
}
CATALOG: dict[Maker, float] = {
    create.create_table: 7,
    create.create_like: 1,
    properties.set_default_property: 0.4,
    tables.rename_table: 0.6,
    tables.drop_table: 0.8,
    tables.create_database: 0.6,
    tables.drop_database: 0.3,
    views.create_view: 3.5,
    views.drop_view: 1,
}


def script(seed: int) -> list[str]:
    world = World(Dice(seed))
    statements: list[str] = []
    while len(statements) < STATEMENTS_PER_SCRIPT:
        after = World(world.dice, deepcopy(world.tables), list(world.views), list(world.databases))
        sql = statement(after)
        if seed % SLOW_SCRIPT_PERIOD == 0 or not SLOW.search(sql):
            statements.append(sql)
            world = after
    return statements


def statement(world: World) -> str:
    dice = world.dice
    if not world.tables:
        return create.first_table(world)
    make = dice.weighted(COMMITTING | CATALOG)
    if dice.chance(0.02):
        unseen = World(dice, deepcopy(world.tables))
        return mistype(dice, make(unseen, unseen.table()))
    table = world.table()
    if make in COMMITTING and dice.chance(0.015):
        return make(world, Table(dice.choice(["missing", "nowhere.t", *world.views]), deepcopy(table.root)))
    if make in COMMITTING:
        table.earlier_schemas.append(deepcopy(table.root))
    return make(world, table)


def mistype(dice: Dice, sql: str) -> str:
    """Drops or doubles one token, or cuts the statement short after it."""
    token = dice.choice(list(TOKEN.finditer(sql))[2:])
    before, after = sql[: token.start()], sql[token.end() :]
    return dice.choice([f"{before} {after}", f"{before}{token[0]} {token[0]}{after}", before + token[0]])
