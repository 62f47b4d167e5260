#include "exec/rules/clients.h"

#include "base/json.h"
#include "base/text.h"
#include "exec/check/order.h"
#include "exec/core/scripts.h"

#define MAPPING "columnMapping"
#define WIDENING "typeWidening"
#define VECTORS "deletionVectors"
#define CHECKPOINTS "v2Checkpoint"
#define NTZ "timestampNtz"

/* Each of these is one or two rows. Newer versions come first. */
#define SINCE(client, feature, version)                                                            \
    {client, feature, version, VERDICT_WORKS},                                                     \
    {                                                                                              \
        client, feature, NULL, VERDICT_REFUSES, "it needs version " version                        \
    }
#define SEEN_AT(client, feature, version)                                                          \
    {                                                                                              \
        client, feature, version, VERDICT_WORKS                                                    \
    }
#define WORKS(client, feature)                                                                     \
    {                                                                                              \
        client, feature, NULL, VERDICT_WORKS                                                       \
    }
#define REFUSES(client, feature)                                                                   \
    {                                                                                              \
        client, feature, NULL, VERDICT_REFUSES                                                     \
    }
#define REFUSED_AT(client, feature, version)                                                       \
    {                                                                                              \
        client, feature, NULL, VERDICT_REFUSES, "as measured at version " version                  \
    }

/* docs/rules/breaks-reader.md says where these come from. What is not here is unknown. */
static const client_fact built_in[] = {
    SINCE("spark", MAPPING, "1.2"),
    SINCE("spark", MAPPING ":id", "2.2"),
    SINCE("spark", WIDENING, "3.3"),
    SINCE("spark", WIDENING "-preview", "3.2"),
    SINCE("spark", WIDENING ":other", "4.0"),
    SINCE("spark", VECTORS, "2.3"),
    SINCE("spark", CHECKPOINTS, "3.0"),
    SINCE("spark", NTZ, "2.4"),

    SINCE("databricks", MAPPING, "10.4"),
    SINCE("databricks", WIDENING, "15.4"),
    SINCE("databricks", VECTORS, "12.2"),
    SINCE("databricks", CHECKPOINTS, "13.3"),
    SINCE("databricks", NTZ, "13.3"),

    SINCE("trino", MAPPING, "388"),
    {"trino", MAPPING ":id", NULL, VERDICT_UNKNOWN},
    {"trino", WIDENING, "450", VERDICT_READ_ONLY},
    {"trino", WIDENING, NULL, VERDICT_REFUSES, "it needs version 450"},
    {"trino", WIDENING ":other", NULL, VERDICT_UNKNOWN,
     "some versions leave out a column whose widening they do not support"},
    SINCE("trino", VECTORS, "427"),
    {"trino", CHECKPOINTS, "444", VERDICT_READ_ONLY},
    {"trino", CHECKPOINTS, NULL, VERDICT_REFUSES, "it needs version 444"},
    SINCE("trino", NTZ, "423"),

    SEEN_AT("kernel-rs", MAPPING, "0.2"),
    SINCE("kernel-rs", MAPPING ":id", "0.15"),
    SINCE("kernel-rs", WIDENING, "0.4"),
    WORKS("kernel-rs", VECTORS),
    SINCE("kernel-rs", CHECKPOINTS, "0.9"),
    WORKS("kernel-rs", NTZ),

    REFUSED_AT("deltalake", MAPPING, "1.5.0"),
    REFUSED_AT("deltalake", WIDENING, "1.5.0"),
    REFUSED_AT("deltalake", VECTORS, "1.5.0"),
    REFUSED_AT("deltalake", CHECKPOINTS, "1.5.0"),
    SINCE("deltalake", NTZ, "0.16"),

    {"deltalake-query", MAPPING, "1.5.0", VERDICT_READ_ONLY, "as measured at version 1.5.0"},
    {"deltalake-query", WIDENING, "1.5.0", VERDICT_READ_ONLY, "as measured at version 1.5.0"},
    SEEN_AT("deltalake-query", VECTORS, "1.5.0"),
    SEEN_AT("deltalake-query", CHECKPOINTS, "1.5.0"),
    WORKS("deltalake-query", NTZ),

    REFUSED_AT("polars", MAPPING, "1.44"),
    REFUSED_AT("polars", WIDENING, "1.44"),
    SEEN_AT("polars", VECTORS, "1.44"),
    REFUSED_AT("polars", CHECKPOINTS, "1.44"),
    WORKS("polars", NTZ),

    WORKS("duckdb", MAPPING),
    {"duckdb", MAPPING ":partitioned", NULL, VERDICT_UNKNOWN,
     "it has been reported to read partition columns as NULL"},
    WORKS("duckdb", VECTORS),
    WORKS("duckdb", NTZ),

    SEEN_AT("sail", MAPPING, "0.7"),
    SEEN_AT("sail", WIDENING, "0.7"),
    SEEN_AT("sail", VECTORS, "0.7"),
    SEEN_AT("sail", CHECKPOINTS, "0.7"),
    SEEN_AT("sail", NTZ, "0.7"),

    WORKS("athena", MAPPING),
    WORKS("athena", NTZ),

    WORKS("fabric-sql", MAPPING),
    REFUSES("fabric-sql", MAPPING ":id"),
    WORKS("fabric-sql", WIDENING),
    WORKS("fabric-sql", VECTORS),
    REFUSES("fabric-sql", CHECKPOINTS),
    REFUSES("fabric-sql", NTZ),

    WORKS("fabric-direct-lake", MAPPING),
    WORKS("fabric-direct-lake", WIDENING),
    WORKS("fabric-direct-lake", VECTORS),
    REFUSES("fabric-direct-lake", CHECKPOINTS),
    REFUSES("fabric-direct-lake", NTZ),

    SEEN_AT("fabric-spark", MAPPING, "1.3"),
    SINCE("fabric-spark", WIDENING, "2.0"),
    SEEN_AT("fabric-spark", VECTORS, "1.3"),
    SEEN_AT("fabric-spark", CHECKPOINTS, "1.3"),
    SEEN_AT("fabric-spark", NTZ, "1.3"),

    REFUSES("fabric-python", MAPPING),
    REFUSES("fabric-python", WIDENING),
    REFUSES("fabric-python", VECTORS),
    REFUSES("fabric-python", CHECKPOINTS),
    WORKS("fabric-python", NTZ),

    REFUSES("fabric-pipelines", MAPPING),
    {"fabric-pipelines", WIDENING, NULL, VERDICT_UNKNOWN, "only Copy and Lookup can read it"},
    REFUSES("fabric-pipelines", VECTORS),
    REFUSES("fabric-pipelines", CHECKPOINTS),
    REFUSES("fabric-pipelines", NTZ),

    WORKS("snowflake", VECTORS),
};

static bool applies(const client_fact *fact, const char *reader, const char *feature)
{
    const char *rest = name_after(reader, fact->client);
    TRY(rest && (!*rest || *rest == '@') && text_equal(fact->feature, feature));
    return !fact->since || !*rest || version_compare(rest + 1, fact->since) >= 0;
}

const client_fact *client_fact_for(list overrides, const char *reader, const char *feature)
{
    FOR_EACH (const client_fact, fact, overrides)
        if (applies(fact, reader, feature))
            return fact;
    for (const client_fact *fact = built_in; fact < built_in + COUNT_OF(built_in); fact++)
        if (applies(fact, reader, feature))
            return fact;
    return NULL;
}

bool clients_read(context *cx, const char *path, list *facts)
{
    static const char *const verdicts[] = {"works", "read-only", "refuses", "wrong-results",
                                           "unknown"};
    bytes content;
    TRY(read_input(cx, path, &content));
    size_t mark = text_after(content.data, "\xEF\xBB\xBF") ? 3 : 0;
    const json *rows = json_parse(cx->arena, (bytes){content.data + mark, content.length - mark});
    TRY(json_is_array(rows) || fail(cx, "INVALID_OPTIONS", "%s is not a JSON array", path));
    JSON_EACH (row, rows) {
        client_fact fact = {json_get_text(row, "client"), json_get_text(row, "feature"),
                            json_get_text(row, "since"), .remark = json_get_text(row, "remark")};
        while (fact.verdict < COUNT_OF(verdicts) &&
               !text_equal(verdicts[fact.verdict], json_get_text(row, "verdict")))
            fact.verdict++;
        if (!fact.client || !fact.feature || fact.verdict == COUNT_OF(verdicts) ||
            (json_get(row, "since") && !fact.since))
            return fail(cx, "INVALID_OPTIONS", "entry %u of %s is malformed", facts->count + 1,
                        path) ||
                   hint(cx, "Write {\"client\": \"polars\", \"feature\": \"columnMapping\", "
                            "\"since\": \"2.0\", \"verdict\": \"works\"}. "
                            "A verdict is works, read-only, refuses, wrong-results or unknown.");
        list_push(cx->arena, facts, CLONE(cx->arena, &fact));
    }
    return true;
}
