"""Statements that add, drop, rename, alter and replace columns."""

from copy import deepcopy

from generator import expressions, names, schema
from generator.model import Table, World
from generator.schema import Node, Place


def position(world: World, parent: Node) -> str:
    sibling = world.dice.mostly(parent.child_names(), ["nope"], 0.06)
    return world.dice.mostly([f"AFTER {names.spell(world.dice, sibling)}"], ["FIRST"], 0.4)


def is_pinned(node: Node) -> bool:
    return any(part.pinned for part in node.walk())


def add_columns(world: World, table: Table) -> str:
    dice = world.dice
    structs = [(place.path, place.node) for place in table.places() if place.node.type == "STRUCT"]
    definitions = []
    additions: list[tuple[Node, Node]] = []
    for _ in range(dice.few()):
        path, parent = dice.mostly(structs, [((), table.root)], 0.55)
        taken = [*parent.child_names(), *(node.name for _, node in additions)]
        node = schema.random_node(dice, names.fresh(dice, taken, table.mapped), 2, table.mapped)
        comment = dice.maybe(0.2, f" COMMENT {names.text(dice)}")
        placement = dice.maybe(0.35, f" {position(world, parent)}")
        definitions.append(
            f"{names.spell_path(dice, (*path, node.name))} {schema.type_sql(dice, node)}{comment}{placement}"
        )
        additions.append((parent, node))
    if dice.chance(0.18):
        definitions[-1] = doubtful_addition(world, table)
    elif all(table.can_store(node) for _, node in additions) and "nope" not in "".join(definitions).lower():
        for parent, node in additions:
            parent.children.append(node)
    listed = dice.mostly(["({})"], ["{}"], 0.35).format(", ".join(definitions))
    return f"{world.alter(table)} ADD {dice.choice(['COLUMN', 'COLUMNS'])} {listed}"


def doubtful_addition(world: World, table: Table) -> str:
    dice = world.dice
    existing = world.spell(dice.choice(table.places()))
    return dice.choice(
        [
            f"{existing} INT",
            f"{existing}.extra INT",
            f"{world.wrong_path(table)}.extra INT",
            "extra INT NOT NULL",
            "extra STRUCT<x: INT NOT NULL>",
            "extra ARRAY<STRUCT<x: INT NOT NULL>>",
            "extra STRUCT<x: INT, X: INT>",
            "extra INT DEFAULT 1",
            "extra INT, EXTRA STRING",
            "extra STRUCT<x: INT>, extra.y INT",
            "extra INT, more INT AFTER extra",
            f"extra {dice.choice(schema.UNSTORABLE + schema.UNUSUAL)}",
            f"{names.quote(dice.choice(names.NEED_MAPPING))} INT",
        ]
    )


def drop_columns(world: World, table: Table) -> str:
    dice = world.dice
    chosen = dice.some(dice.mostly([table.fields()], [table.places()], 0.2), dice.few())
    paths = [world.spell(place) for place in chosen]
    if_exists = dice.maybe(0.2, "IF EXISTS ")
    missing = dice.chance(0.4 if if_exists else 0.08)
    if missing:
        paths.insert(dice.randrange(len(paths) + 1), world.wrong_path(table))
    if table.mapped and (if_exists or not missing) and all(is_droppable(place, chosen) for place in chosen):
        for place in chosen:
            place.parent.children.remove(place.node)
    listed = dice.choice(["({})", "{}"]).format(", ".join(paths))
    return f"{world.alter(table)} DROP {dice.choice(['COLUMN', 'COLUMNS'])} {if_exists}{listed}"


def is_droppable(place: Place, together: list[Place]) -> bool:
    leaving = sum(other.parent is place.parent for other in together)
    return place.is_field and leaving < len(place.parent.children) and not is_pinned(place.node)


def rename_column(world: World, table: Table) -> str:
    dice = world.dice
    place = dice.mostly(table.fields(), table.places())
    source = world.spell(place)
    name = names.fresh(dice, place.parent.child_names(), table.mapped)
    if dice.chance(0.06):
        source = world.wrong_path(table)
    elif dice.chance(0.1):
        name = names.recase(dice, dice.choice(place.parent.child_names()))
    elif table.mapped and place.is_field and not (table.constraints and is_pinned(place.node)):
        place.node.name = name
    return f"{world.alter(table)} RENAME COLUMN {source} TO {names.quote(name)}"


def new_type(world: World, table: Table, place: Place) -> str:
    dice, node = world.dice, place.node
    if node.type in schema.WIDER and dice.chance(0.7):
        wider = dice.choice(schema.WIDER[node.type])
        if table.widens and not is_pinned(node):
            node.type = wider
        return wider
    if dice.chance(0.25):
        return schema.type_sql(dice, node)
    near_misses = [
        "DECIMAL(9,0)",
        "DECIMAL(11,4)",
        "DECIMAL(19,0)",
        "VARCHAR(5)",
        "CHAR(5)",
        "ARRAY<INT>",
        "STRUCT<x: INT>",
    ]
    return dice.choice(schema.USUAL + schema.UNUSUAL + near_misses)


def column_change(world: World, table: Table) -> str:
    dice = world.dice
    action = dice.weighted(
        {
            "TYPE": 40,
            "COMMENT": 16,
            "position": 16,
            "DROP NOT NULL": 7,
            "SET NOT NULL": 5,
            "SET DEFAULT": 12,
            "DROP DEFAULT": 4,
        }
    )
    preferred = {
        "TYPE": [place for place in table.places() if place.node.type in schema.WIDER],
        "SET DEFAULT": [place for place in table.places() if len(place.path) == 1],
        "DROP NOT NULL": [place for place in table.places() if place.node.not_null],
    }
    place = dice.mostly(preferred.get(action, table.fields()), table.places(), 0.2)
    if dice.chance(0.04):
        return f"{world.wrong_path(table)} {dice.choice(['TYPE BIGINT', 'FIRST', 'DROP NOT NULL'])}"
    if action == "TYPE":
        action += f" {new_type(world, table, place)}"
    elif action == "COMMENT":
        action += f" {names.text(dice)}"
    elif action == "SET DEFAULT":
        action += f" {expressions.default(dice, place.node, 0.3)}"
    elif action == "position":
        action = position(world, place.parent)
    elif action == "DROP NOT NULL":
        place.node.not_null = False
    return f"{world.spell(place)} {action}"


def alter_columns(world: World, table: Table) -> str:
    dice = world.dice
    changes = [column_change(world, table) for _ in range(dice.weighted({1: 85, 2: 12, 3: 3}))]
    verb = dice.mostly(["ALTER COLUMN"], ["CHANGE COLUMN", "ALTER", "CHANGE"], 0.25)
    return f"{world.alter(table)} {verb} {', '.join(changes)}"


def change_column_hive_style(world: World, table: Table) -> str:
    dice = world.dice
    place = dice.choice(table.fields())
    name = dice.mostly([names.quote(place.node.name)], ["other", names.spell(dice, place.node.name)], 0.2)
    kind = new_type(world, table, place) if dice.chance(0.4) else schema.type_sql(dice, place.node)
    options = dice.maybe(0.05, " NOT NULL") + dice.maybe(0.5, f" COMMENT {names.text(dice)}")
    placement = dice.maybe(0.35, f" {position(world, place.parent)}")
    head = f"{world.alter(table)} CHANGE {dice.maybe(0.7, 'COLUMN ')}"
    return f"{head}{world.spell(place)} {name} {kind}{options}{placement}"


def replace_columns(world: World, table: Table) -> str:
    dice = world.dice
    draft = deepcopy(table)
    for node in draft.root.children:
        node.not_null = False  # The syntax has no place for it.
    accepted = [edit_draft(world, draft) for _ in range(dice.few())]
    if all(accepted):
        table.root = draft.root
    head = world.alter(table)
    return f"{head} REPLACE COLUMNS ({', '.join(schema.field_sql(dice, node) for node in draft.root.children)})"


def edit_draft(world: World, draft: Table) -> bool:
    """Changes one thing in the schema, and guesses whether Delta will accept that."""
    dice = world.dice
    place = dice.choice(draft.fields())
    node, siblings = place.node, place.parent.children
    edit = dice.weighted(
        {"shuffle": 20, "comment": 15, "add": 25, "drop": 14, "retype": 14, "recase": 7, "nullability": 5}
    )
    if edit == "shuffle":
        dice.shuffle(siblings)
    elif edit == "comment":
        node.comment = names.text(dice)
    elif edit == "add":
        added = schema.random_node(dice, names.fresh(dice, place.parent.child_names(), draft.mapped), 1, draft.mapped)
        siblings.insert(dice.randrange(len(siblings) + 1), added)
        return draft.can_store(added)
    elif edit == "drop" and len(siblings) > 1:
        siblings.remove(node)
        return draft.mapped
    elif edit == "retype":
        node.type, node.children = dice.choice(schema.WIDER.get(node.type, schema.USUAL)), []
        return False
    elif edit == "recase":
        node.name = names.recase(dice, node.name)
    elif edit == "nullability":
        node.not_null = not node.not_null
        return not node.not_null
    return True
