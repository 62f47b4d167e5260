/* Writing a sealed commit to the log. */
#include "catalog/delta/actions.h"
#include "catalog/delta/checksum.h"
#include "catalog/delta/commit.h"
#include "catalog/delta/rivals.h"

static json *parameters_of(arena *a, const commit *c)
{
    json *parameters = json_object(a);
    JSON_EACH (value, c->parameters) {
        bool nested = json_is_array(value) || json_is_object(value);
        json_add(a, parameters, json_key(value), nested ? json_nested(a, value) : value);
    }
    return parameters;
}

static json *commit_info(arena *a, const commit *c, const char *transaction_id)
{
    json *info = json_object(a), *tags = json_object(a);
    if (property_is_true(c->metadata.properties, IN_COMMIT_TIMESTAMPS))
        json_add_integer(a, info, "inCommitTimestamp", c->timestamp_millis);
    json_add_integer(a, info, "timestamp", c->timestamp_millis);
    json_add_text(a, info, "operation", c->operation);
    json_add(a, info, "operationParameters", parameters_of(a, c));
    if (c->base->version != NO_VERSION)
        json_add_integer(a, info, "readVersion", c->base->version);
    bool only_rearranges = c->file_actions.length && !c->changes_rows && !c->writes_metadata;
    json_add_text(a, info, "isolationLevel",
                  only_rearranges ? "SnapshotIsolation" : "Serializable");
    json_add_boolean(a, info, "isBlindAppend", !c->read_files);
    json_add(a, info, "operationMetrics", c->metrics);
    json_add_text(a, tags, "delta.rowTracking.preserved", "true");
    if (property_is_true(c->metadata.properties, ROW_TRACKING))
        json_add(a, info, "tags", tags);
    json_add_text(a, info, "engineInfo", "deltaddl/" DELTADDL_BUILD_VERSION);
    if (c->base->rival.exists && rival_is_recent(c->base, c->base->rival.version))
        json_add_integer(a, info, LAST_SPARK_VERSION, c->base->rival.version);
    json_add_text(a, info, "txnId", transaction_id);
    return info;
}

static const json *transaction_action(arena *a, const commit *c)
{
    TRY(c->transaction_name);
    json *action = json_object(a);
    json_add_text(a, action, "appId", c->transaction_name);
    json_add_integer(a, action, "version", c->transaction_mark);
    json_add_integer(a, action, "lastUpdated", c->timestamp_millis);
    return action;
}

/* If the log cannot be looked at, the commit is taken to stand, as it would be without this. */
static bool check_is_first_use(context *cx, const snapshot *s)
{
    bool was_used;
    if (!log_version_was_used(cx, s->storage, s->location, s->version, &was_used) || !was_used)
        return true;
    TRY(store_delete(cx, s->storage, log_file(cx->arena, s->location, s->version, ".json")));
    return fail(cx, "DELTA_COMMIT_BELOW_CHECKPOINT",
                "the change is lost: the log of %s was cleaned up past version %lld while the "
                "statement ran",
                s->location, (long long)s->version) ||
           hint(cx, "Look at the table as it is now, and run the statement again.");
}

bool commit_write(context *cx, const commit *c)
{
    arena *a = cx->arena;
    snapshot *next = c->outcome;
    TRY(log_check_writable(cx, next->storage, next->location));
    const char *transaction_id = random_uuid(a, cx->random, "");
    const json *metadata_action =
        c->writes_metadata ? metadata_to_json(a, &c->metadata) : c->base->metadata.stored;

    buffer lines = {.arena = a};
    action_write(&lines, ACTION_COMMIT_INFO, commit_info(a, c, transaction_id));
    if (c->writes_metadata)
        action_write(&lines, ACTION_METADATA, metadata_action);
    if (!protocol_equal(&c->protocol, &c->base->protocol))
        action_write(&lines, ACTION_PROTOCOL, protocol_to_json(a, &c->protocol));
    if ((next->transaction = transaction_action(a, c)))
        action_write(&lines, ACTION_TRANSACTION, next->transaction);
    FOR_EACH (const domain, d, c->domains)
        action_write(&lines, ACTION_DOMAIN, domain_to_json(a, d));
    buffer_append(&lines, c->file_actions.data, c->file_actions.length);

    buffer checksum = {.arena = a};
    next->metadata.stored = metadata_action;
    next->checksum = checksum_after(a, c, next, metadata_action, transaction_id);
    if (next->checksum) {
        json_write(&checksum, next->checksum);
        buffer_add_char(&checksum, '\n');
    }
    TRY(store_create(cx, next->storage, log_file(a, next->location, next->version, ".json"),
                     buffer_bytes(&lines), DURABLE));
    TRY(check_is_first_use(cx, next));

    /* The commit stands, with or without its checksum. */
    if (next->checksum &&
        !store_create(cx, next->storage, log_file(a, next->location, next->version, ".crc"),
                      buffer_bytes(&checksum), EXPENDABLE))
        next->checksum = NULL;
    return true;
}
