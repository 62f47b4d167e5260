"""Table properties and features, and the statements that change them."""

from generator import names
from generator.dice import Dice
from generator.model import Table, World

SWITCH = ["true", "true", "true", "TRUE", "false"]
WRITER_FEATURES = [
    "appendOnly",
    "invariants",
    "checkConstraints",
    "changeDataFeed",
    "generatedColumns",
    "identityColumns",
    "allowColumnDefaults",
    "domainMetadata",
    "rowTracking",
    "inCommitTimestamp",
    "clustering",
]
READER_FEATURES = [
    "columnMapping",
    "timestampNtz",
    "deletionVectors",
    "typeWidening",
    "typeWidening-preview",
    "v2Checkpoint",
    "vacuumProtocolCheck",
    "variantType",
]
VALID = {
    "delta.columnMapping.mode": ["name", "name", "name", "NAME", "id"],
    "delta.enableTypeWidening": SWITCH,
    "delta.appendOnly": SWITCH,
    "delta.enableChangeDataFeed": SWITCH,
    "delta.enableDeletionVectors": SWITCH,
    "delta.enableRowTracking": SWITCH,
    "delta.enableInCommitTimestamps": SWITCH,
    "delta.checkpointPolicy": ["v2", "classic"],
    "delta.minReaderVersion": ["1", "2", "3"],
    "delta.minWriterVersion": ["1", "2", "3", "4", "5", "6", "7"],
    "delta.ignoreProtocolDefaults": SWITCH,
    "delta.dataSkippingNumIndexedCols": ["-1", "0", "2", "5", "32"],
    "delta.logRetentionDuration": ["interval 60 days", "45 days", "INTERVAL 10 WEEKS"],
    "delta.deletedFileRetentionDuration": ["interval 1 week", "36 hours", "interval 1 day 2 hours"],
    "delta.autoOptimize.optimizeWrite": SWITCH,
    "delta.checkpoint.writeStatsAsStruct": SWITCH,
    "delta.randomPrefixLength": ["1", "4"],
    "delta.isolationLevel": ["Serializable"],
    "team": ["data", "", "Ops & Co"],
    "Team": ["other"],
    "app.version": ["1", "2.5", "true"],
}
DOUBTFUL = {
    "delta.nope": ["1"],
    "delta.columnMapping.mode": ["names", "", "none"],
    "delta.columnMapping.maxColumnId": ["99"],
    "delta.appendOnly": ["yes", "1", " true"],
    "delta.checkpointInterval": ["0", "-3", "ten", "1.5", "+500"],
    "delta.checkpointPolicy": ["V2", "v3"],
    "delta.dataSkippingNumIndexedCols": ["-2", "3000000000"],
    "delta.dataSkippingStatsColumns": ["nope", "", "a,,b", "a b"],
    "delta.logRetentionDuration": ["1 month", "forever", "", "interval -1 day", "30"],
    "delta.minReaderVersion": ["0", "4", "x"],
    "delta.minWriterVersion": ["0", "8"],
    "delta.isolationLevel": ["WriteSerializable", "SnapshotIsolation", "serializable", "none"],
    "delta.feature.nope": ["supported"],
    "delta.feature.appendOnly": ["true", "disabled"],
    "delta.constraints.sneaked": ["1 = 1"],
    "delta.compatibility.symlinkFormatManifest.enabled": ["false"],
    "delta.enableChangeDataCapture": ["true"],
    "comment": ["from a property"],
    "provider": ["delta"],
    "owner": ["me"],
    "location": ["elsewhere"],
    "external": ["true"],
}


def random_property(dice: Dice, table: Table) -> tuple[str, str]:
    kind = dice.weighted({"listed": 70, "feature": 20, "statistics": 10})
    if kind == "feature":
        feature = dice.choice(WRITER_FEATURES[:-1] + READER_FEATURES)
        return f"delta.feature.{feature}", dice.mostly(["supported"], ["enabled", "SUPPORTED"])
    if kind == "statistics":
        columns = dice.some(dice.mostly([table.plain_leaves() or table.places()], [table.places()], 0.2), dice.few())
        return "delta.dataSkippingStatsColumns", dice.choice([",", ", "]).join(
            names.spell_path(dice, c.path) for c in columns
        )
    key = dice.choice(list(VALID))
    return key, dice.choice(VALID[key])


def doubtful_property(dice: Dice) -> tuple[str, str]:
    if dice.chance(0.05):
        return "delta.feature.clustering", "supported"
    key = dice.choice(list(DOUBTFUL))
    return key, dice.choice(DOUBTFUL[key])


def key_sql(dice: Dice, key: str) -> str:
    spelling = names.recase(dice, key) if dice.chance(0.06) else key
    return spelling if "-" not in key and dice.chance(0.2) else names.literal(spelling)


def list_sql(dice: Dice, properties: dict[str, str]) -> str:
    def pair(key: str, value: str) -> str:
        bare = (value.isdigit() or value.lower() in ("true", "false")) and dice.chance(0.3)
        return key_sql(dice, key) + dice.mostly([" = "], ["=", " "]) + (value if bare else names.literal(value))

    return "(" + ", ".join(pair(key, value) for key, value in properties.items()) + ")"


def set_properties(world: World, table: Table) -> str:
    dice = world.dice
    chosen = dict(random_property(dice, table) for _ in range(dice.few()))
    if not table.mapped and dice.chance(0.3):
        chosen["delta.columnMapping.mode"] = "name"
    if not table.widens and dice.chance(0.15):
        chosen["delta.enableTypeWidening"] = "true"
    if dice.chance(0.2):
        chosen.update([doubtful_property(dice)])
    elif chosen.get("delta.columnMapping.mode") != "id":
        table.properties.update(chosen)
    return f"{world.alter(table)} SET TBLPROPERTIES {list_sql(dice, chosen)}"


def unset_properties(world: World, table: Table) -> str:
    dice = world.dice
    # Without these two the table would be rewritten, or checkpointed often: both are slow in Spark.
    stored = [key for key in table.properties if key not in ("delta.columnMapping.mode", "delta.checkpointInterval")]
    stored += [f"delta.constraints.{name.lower()}" for name in table.constraints]
    keys = [dice.mostly(stored, [*VALID, *DOUBTFUL], 0.3) for _ in range(dice.few())]
    for key in keys:
        table.properties.pop(key, None)
    listed = ", ".join(key_sql(dice, key) for key in keys)
    return f"{world.alter(table)} UNSET TBLPROPERTIES {dice.maybe(0.4, 'IF EXISTS ')}({listed})"


def drop_feature(world: World, table: Table) -> str:
    dice = world.dice
    usual = [*WRITER_FEATURES, *["checkConstraints", "inCommitTimestamp"] * 6]
    feature = dice.mostly(
        usual, ["nope", "CHECKCONSTRAINTS", "timestampNtz", "v2Checkpoint", "vacuumProtocolCheck"], 0.15
    )
    spelling = dice.mostly([feature], [names.literal(feature), names.backquote(feature)], 0.2)
    return f"{world.alter(table)} DROP FEATURE {spelling}{dice.maybe(0.08, ' TRUNCATE HISTORY')}"


def set_default_property(world: World, _: Table) -> str:
    switches = [
        "appendOnly",
        "enableChangeDataFeed",
        "enableDeletionVectors",
        "enableTypeWidening",
        "enableRowTracking",
    ]
    choices = ["columnMapping.mode = name", "minWriterVersion = 4", *(f"{switch} = true" for switch in switches)]
    return f"SET spark.databricks.delta.properties.defaults.{world.dice.choice(choices)}"
