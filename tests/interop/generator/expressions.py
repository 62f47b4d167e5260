"""Expressions for constraints, generated columns, defaults and views."""

from generator import names, schema
from generator.dice import Dice
from generator.model import Table
from generator.schema import Node, Place

FAMILIES = {
    "number": ("TINYINT", "SMALLINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL", "NUMERIC"),
    "string": ("STRING", "VARCHAR", "CHAR"),
    "time": ("DATE", "TIMESTAMP"),
    "boolean": ("BOOLEAN",),
    "collection": ("ARRAY", "MAP"),
}

PREDICATES = {
    "number": [
        "{} > 0",
        "{}>=-1.5",
        "{} BETWEEN 1 AND 100",
        "{} IN (1, 2, 3)",
        "abs({}) < 1000",
        "{} % 2 = 0",
        "{} + 1 <> 0",
        "coalesce({}, 0) >= 0",
        "CAST({} AS STRING) != '7'",
        "CASE WHEN {} > 1 THEN true ELSE false END",
    ],
    "string": [
        "{} <> ''",
        "length({}) < 50",
        "{} LIKE 'a%'",
        "{} IN ('x', 'y')",
        "upper({}) != 'ID'",
        "{} RLIKE '^[a-z]+$'",
        "trim({}) || 'a' > 'b'",
        "substring({}, 1, 2) = 'ab'",
    ],
    "time": ["{} > '2000-01-01'", "year({}) >= 1970", "{} < DATE '2100-01-01'", "CAST({} AS DATE) IS NOT NULL"],
    "boolean": ["{}", "NOT {}", "{} = true", "{} IS NOT FALSE"],
    "collection": ["size({}) > 0", "{} IS NOT NULL"],
    "other": ["{} IS NOT NULL", "NOT ({} IS NULL)"],
}
DOUBTFUL_PREDICATES = [
    "{}",
    "{} + 1",
    "nope > 0",
    "no_such_function({})",
    "{} > rand()",
    "sum({}) > 0",
    "1 = 1",
    "NULL",
    "{} > ARRAY(1)",
    "{}.nope = 1",
    "length({}, 2) > 0",
    "{} AND 1",
    "'{{}}'",
    "{} = true",
    "{} > 0",
]

# Each pair is an expression and its type.
DERIVATIONS = {
    "number": [("CAST({} AS BIGINT)", "BIGINT"), ("CAST({} AS DOUBLE) * 2", "DOUBLE"), ("{} > 0", "BOOLEAN")],
    "string": [
        ("upper({})", "STRING"),
        ("length({})", "INT"),
        ("concat({}, '-x')", "STRING"),
        ("substring({}, 1, 2)", "STRING"),
    ],
    "time": [("CAST({} AS DATE)", "DATE"), ("year({})", "INT"), ("date_format({}, 'yyyy-MM')", "STRING")],
    "boolean": [("NOT {}", "BOOLEAN"), ("if({}, 1, 0)", "INT")],
    "collection": [("size({})", "INT")],
    "other": [("{} IS NULL", "BOOLEAN")],
}
DOUBTFUL_DERIVATIONS = ["{}", "{} + 1", "nope", "rand()", "max({})", "current_timestamp()", "1", "no_such_function({})"]

DEFAULTS = {
    "number": ["0", "42", "-1", "1 + 2", "NULL", "CAST(1 AS TINYINT)"],
    "string": ["'x'", "''", "concat('a', 'b')", "NULL", '"q"'],
    "time": ["DATE '2024-02-29'", "current_date()", "'2024-01-01'", "CURRENT_TIMESTAMP", "NULL"],
    "boolean": ["true", "FALSE", "1 = 1"],
    "collection": ["NULL"],
    "other": ["NULL"],
}
DOUBTFUL_DEFAULTS = [
    "'text'",
    "1.5",
    "3000000000",
    "true",
    "id",
    "(SELECT 1)",
    "ARRAY(1)",
    "X'00'",
    "'12'",
    "rand()",
    "7",
    "ARRAY()",
    "MAP()",
]


def family(node: Node) -> str:
    return next((name for name, prefixes in FAMILIES.items() if node.type.startswith(prefixes)), "other")


def access(dice: Dice, table: Table, place: Place) -> str:
    """An expression that reads the place, with subscripts into collections."""
    text, parent = "", table.root
    for name in place.path:
        if parent.type == "STRUCT":
            text += ("." if text else "") + names.spell(dice, name)
        elif parent.type == "ARRAY":
            text += "[0]"
        else:
            text = f"map_{name}s({text})[0]"
        parent = next(child for child in parent.children if child.name == name)
    return text


def predicate(dice: Dice, table: Table, pin: bool) -> str:
    terms = []
    for place in dice.some(table.places(), dice.few()):
        place.node.pinned |= pin
        terms.append(dice.choice(PREDICATES[family(place.node)]).format(access(dice, table, place)))
    return dice.choice([" AND ", " OR ", "  and "]).join(terms)


def doubtful_predicate(dice: Dice, table: Table) -> str:
    return dice.choice(DOUBTFUL_PREDICATES).format(access(dice, table, dice.choice(table.places())))


def derivation(dice: Dice, table: Table, source: Place) -> tuple[str, str]:
    template, result = dice.choice(DERIVATIONS[family(source.node)])
    return template.format(access(dice, table, source)), result


def doubtful_derivation(dice: Dice, table: Table, source: Place) -> tuple[str, str]:
    return dice.choice(DOUBTFUL_DERIVATIONS).format(access(dice, table, source)), dice.choice(schema.USUAL)


def default(dice: Dice, node: Node, doubt: float) -> str:
    return dice.mostly(DEFAULTS[family(node)], DOUBTFUL_DEFAULTS, doubt)
