"""CREATE TABLE, REPLACE TABLE and CREATE TABLE LIKE."""

from copy import deepcopy

from generator import expressions, names, properties, schema
from generator.dice import Dice
from generator.model import WAREHOUSE, Table, World
from generator.schema import Node, Place

UNCLUSTERABLE = ("BOOLEAN", "BINARY", "VARIANT")
IDENTITY_OPTIONS = ["", "", " (START WITH 10)", " (INCREMENT BY -2)", " (START WITH -5 INCREMENT BY 3)"]


def first_table(world: World) -> str:
    return define(world, "CREATE TABLE", new_name(world), flawed=False)


def create_table(world: World, existing: Table) -> str:
    dice = world.dice
    verb = dice.weighted(
        {"CREATE TABLE": 50, "CREATE TABLE IF NOT EXISTS": 10, "CREATE OR REPLACE TABLE": 25, "REPLACE TABLE": 15}
    )
    reuse = dice.chance(0.85 if "REPLACE" in verb else 0.12)
    return define(world, verb, existing.name if reuse else new_name(world), flawed=dice.chance(0.4))


def create_like(world: World, source: Table) -> str:
    dice = world.dice
    name = dice.mostly([world.unused_table_name()], [source.name])
    copy = Table(name, deepcopy(source.root), dict(source.properties), list(source.constraints), source.partitioned)
    if not world.find(name) and not source.is_path:
        world.tables.insert(0, copy)
    extra = dice.maybe(
        0.25, f" TBLPROPERTIES {properties.list_sql(dice, dict([properties.random_property(dice, copy)]))}"
    )
    head = f"CREATE TABLE {dice.maybe(0.2, 'IF NOT EXISTS ')}{name}"
    return f"{head} LIKE {world.refer(source)}{dice.maybe(0.3, ' USING DELTA')}{extra}"


def new_name(world: World) -> str:
    if world.dice.chance(0.06):
        return f"delta.`{WAREHOUSE}/paths/p{world.dice.randrange(100)}`"
    return world.unused_table_name()


def define(world: World, verb: str, name: str, flawed: bool) -> str:
    dice = world.dice
    table = Table(name, Node("", "STRUCT"), starting_properties(dice))
    table.root.children = schema.random_fields(dice, dice.randint(2, 7), 3, table.mapped)
    for place in table.fields():
        place.node.not_null = not place.in_collection and dice.chance(0.08)
    for _ in range(dice.weighted({0: 55, 1: 30, 2: 15})):
        key, value = properties.random_property(dice, table)
        if flawed or key != "delta.dataSkippingStatsColumns":
            table.properties.setdefault(key, value)
    flaw = dice.choice(["schema", "column", "layout", "property"]) if flawed else ""
    if flaw == "schema":
        spoil_schema(dice, table)
    if flaw == "property":
        table.properties.update([properties.doubtful_property(dice)])
    columns = column_definitions(dice, table, flaw == "column")
    clauses = [
        layout(dice, table, flaw == "layout"),
        dice.maybe(0.15, f"COMMENT {names.text(dice)}"),
        dice.maybe(
            0 if table.is_path or world.find(name) else 0.06,
            f"LOCATION '{WAREHOUSE}/external/e{dice.randrange(2 if flawed else 100)}'",
        ),
        f"TBLPROPERTIES {properties.list_sql(dice, table.properties)}" if table.properties else "",
    ]
    dice.shuffle(clauses)
    if not flawed:
        remember(world, verb, table)
    using = dice.maybe(0.9 if table.is_path else 0.5, dice.choice(["USING DELTA", "USING delta"]))
    return " ".join(filter(None, [verb, name, f"({', '.join(columns)})", using, *clauses]))


def remember(world: World, verb: str, table: Table) -> None:
    old = world.find(table.name)
    if old and "REPLACE" in verb:
        table.earlier_schemas = [*old.earlier_schemas, old.root]
        world.tables.remove(old)
        world.tables.append(table)
    elif not old and verb.startswith("CREATE"):
        world.tables.append(table)


def starting_properties(dice: Dice) -> dict[str, str]:
    likelihoods = {
        ("delta.columnMapping.mode", dice.mostly(["name"], ["id"], 0.2)): 0.6,
        ("delta.enableTypeWidening", "true"): 0.5,
        ("delta.feature.allowColumnDefaults", "supported"): 0.3,
        ("delta.feature.timestampNtz", "supported"): 0.15,
        ("delta.enableInCommitTimestamps", "true"): 0.08,
        # A checkpoint costs Spark as much as twenty statements.
        ("delta.checkpointInterval", "1000"): 0.92,
    }
    return dict(pair for pair, likelihood in likelihoods.items() if dice.chance(likelihood))


def spoil_schema(dice: Dice, table: Table) -> None:
    place = dice.choice(table.fields())
    flaw = dice.choice(["duplicate", "type", "not null", "name", "empty"])
    if flaw == "duplicate":
        place.parent.children.append(Node(names.recase(dice, place.node.name), "INT"))
    elif flaw == "type":
        place.node.type, place.node.children = dice.choice(schema.UNSTORABLE), []
    elif flaw == "not null":
        for field in table.fields():
            field.node.not_null = True
    elif flaw == "name":
        place.node.name = dice.choice(names.NEED_MAPPING)
    else:
        place.node.type, place.node.children = "STRUCT", []


def column_definitions(dice: Dice, table: Table, flawed: bool) -> list[str]:
    has_defaults = "delta.feature.allowColumnDefaults" in table.properties
    flaw = dice.choice(["default", "generated", "identity"]) if flawed else ""
    definitions = []
    for node in table.root.children:
        definitions.append(schema.field_sql(dice, node))
        if dice.chance(0.3 if flaw == "default" else 0.2 * has_defaults) and not node.not_null:
            definitions[-1] += f" DEFAULT {expressions.default(dice, node, 0.6 if flaw == 'default' else 0)}"
    # These two count as flaws because Delta's catalog refuses them in SQL.
    if flaw == "generated":
        definitions.append(generated_column(dice, table))
    if flaw == "identity":
        definitions.append(identity_column(dice, table))
    return definitions


def generated_column(dice: Dice, table: Table) -> str:
    derive = dice.mostly([expressions.derivation], [expressions.doubtful_derivation], 0.3)
    expression, result = derive(dice, table, dice.choice(table.places()))
    name = names.quote(names.fresh(dice, table.root.child_names(), table.mapped))
    return f"{name} {result} GENERATED ALWAYS AS ({expression})"


def identity_column(dice: Dice, table: Table) -> str:
    name = names.quote(names.fresh(dice, table.root.child_names(), table.mapped))
    options = dice.mostly(IDENTITY_OPTIONS, [" (INCREMENT BY 0)", " (START WITH 1 START WITH 2)"])
    kind = dice.mostly(["BIGINT"], ["INT", "STRING"], 0.2)
    return f"{name} {kind} GENERATED {dice.choice(['ALWAYS', 'BY DEFAULT'])} AS IDENTITY{options}"


def clusterable(table: Table) -> list[Place]:
    return [place for place in table.plain_leaves() if place.node.type not in UNCLUSTERABLE]


def layout(dice: Dice, table: Table, flawed: bool) -> str:
    clause = dice.weighted({"PARTITIONED BY": 20, "CLUSTER BY": 12, "": 0 if flawed else 68})
    if flawed:
        candidates = table.places() * 2
        chosen = [names.spell_path(dice, place.path) for place in dice.some(candidates, dice.randint(1, 5))]
        return f"{clause} ({', '.join(chosen)}{dice.maybe(0.15, ', nope')})"
    candidates = clusterable(table)
    if clause == "PARTITIONED BY":
        candidates = [place for place in candidates if len(place.path) == 1][1:]
    if not clause or not candidates or "delta.dataSkippingStatsColumns" in table.properties:
        return ""
    table.partitioned = clause == "PARTITIONED BY"
    columns = dice.some(candidates, dice.few())
    for place in columns:
        place.node.pinned = True
    return f"{clause} ({', '.join(names.spell_path(dice, place.path) for place in columns)})"
