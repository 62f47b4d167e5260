"""CREATE VIEW and DROP VIEW."""

from generator import expressions, names
from generator.model import Table, World

VIEW_NAMES = ["v", "v2", "Recent"]


def select_item(world: World, table: Table, index: int) -> str:
    dice = world.dice
    place = dice.choice(table.places())
    kind = dice.weighted({"column": 55, "derived": 30, "unnamed": 4, "doubtful": 7, "missing": 4})
    if kind == "column":
        return expressions.access(dice, table, place) + dice.maybe(0.9 if place.in_collection else 0.3, f" AS c{index}")
    if kind == "missing":
        return world.wrong_path(table)
    derive = expressions.doubtful_derivation if kind == "doubtful" else expressions.derivation
    return derive(dice, table, place)[0] + ("" if kind == "unnamed" else f" AS c{index}")


def create_view(world: World, table: Table) -> str:
    dice = world.dice
    name = dice.mostly(VIEW_NAMES, ["t", "default.v", "nowhere.v"])
    temporary = dice.maybe(0 if name == "t" else 0.3, dice.choice(["TEMPORARY ", "TEMP "]))
    if world.views and dice.chance(0.12):
        items, source, condition = ["*"], dice.choice(world.views), ""
    else:
        items = ["*"] if dice.chance(0.25) else [select_item(world, table, index) for index in range(dice.few())]
        source = world.refer(table)
        predicate = (
            expressions.doubtful_predicate(dice, table)
            if dice.chance(0.2)
            else expressions.predicate(dice, table, pin=False)
        )
        condition = dice.maybe(0.35, f" WHERE {predicate}")
    if name in VIEW_NAMES:
        world.views.append(name)
    count = dice.mostly([len(items)], [1, 2, 3], 0.3)
    aliases = dice.maybe(0.12, f" ({', '.join(f'k{index}' for index in range(count))})")
    comment = dice.maybe(0.1, f" COMMENT {names.text(dice)}")
    head = f"CREATE {dice.maybe(0.4, 'OR REPLACE ')}{temporary}VIEW {dice.maybe(0.12, 'IF NOT EXISTS ')}{name}"
    return f"{head}{aliases}{comment} AS SELECT {', '.join(items)} FROM {source}{condition}"


def drop_view(world: World, table: Table) -> str:
    name = world.dice.mostly(world.views, [*VIEW_NAMES, table.name], 0.25)
    world.views = [other for other in world.views if other != name]
    return f"DROP VIEW {world.dice.maybe(0.3, 'IF EXISTS ')}{name}"
