#include "base/text.h"
#include "catalog/delta/mapping.h"
#include "exec/rules/clients.h"
#include "exec/rules/rules.h"

static bool read_clients(checker *c, void **state)
{
    context lasting = {c->arena, c->cx->error, c->cx->random};
    *state = NEW(c->arena, list);
    for (size_t i = 0; i < c->options->readers.count; i++) {
        const char *reader = c->options->readers.items[i], *version = strchr(reader, '@');
        if (!*reader || version == reader ||
            (version && (!is_digit(version[1]) || version[1 + strspn(version + 1, "0123456789.")])))
            return fail(&lasting, "INVALID_OPTIONS",
                        "'%s' is not a client, such as polars or trino@430", reader);
    }
    return !c->options->clients || clients_read(&lasting, c->options->clients, *state);
}

/* The features that the table gains, and then the uses of them that some clients treat apart. */
static list new_demands(arena *a, const review *r)
{
    const metadata *after = &r->after->metadata;
    bool existed = r->before->version != NO_VERSION;
    list demands = feature_names(a, r->after->protocol.features & ~r->before->protocol.features &
                                        ~(FEATURE(APPEND_ONLY) | FEATURE(INVARIANTS)));
    mapping_mode was = existed ? mapping_mode_of(&r->before->metadata) : MAPPING_NONE,
                 is = mapping_mode_of(after);
    if (is == MAPPING_ID && was != is)
        list_push(a, &demands, "columnMapping:id");
    bool renames_partition = false, widens_further = false;
    FOR_EACH (const column_event, event, r->events) {
        renames_partition |= event->new_path.count == 1 &&
                             metadata_is_partitioned_by(after, event->new_path.items[0]);
        widens_further |= event->kind == COLUMN_RETYPED &&
                          r->statement->node.kind != AST_CREATE_TABLE &&
                          !(type_is_integral(event->to) && event->to->kind < TYPE_LONG);
    }
    if (renames_partition || (is != MAPPING_NONE && r->statement->node.kind == AST_CREATE_TABLE &&
                              after->partition_columns.count))
        list_push(a, &demands, "columnMapping:partitioned");
    if (widens_further)
        list_push(a, &demands, "typeWidening:other");
    return demands;
}

static void judge(checker *c, const review *r, const char *reader, const char *demand,
                  const client_fact *fact)
{
    static const char *const outcomes[][2] = {
        [VERDICT_READ_ONLY] = {"", " can read but no longer write "},
        [VERDICT_REFUSES] = {"", " refuses to read "},
        [VERDICT_WRONG_RESULTS] = {"", " gives wrong results for "},
        [VERDICT_UNKNOWN] = {"it is unknown whether ", " can use "},
    };
    arena *a = c->cx->arena;
    client_verdict verdict = fact ? fact->verdict : VERDICT_UNKNOWN;
    feature_id id = feature_named(demand);
    bool binds_only_writers = id < FEATURE_COUNT && features[id].reader_version == 1;
    deltaddl_diagnostic *found =
        check_warn(c, &breaks_reader, place_here(c, r->statement->table->node.span),
                   CONCAT(a, outcomes[verdict][0], reader,
                          !fact && binds_only_writers ? " can write " : outcomes[verdict][1],
                          r->label, " once it has ", demand, fact && fact->remark ? "; " : NULL,
                          fact ? fact->remark : NULL),
                   "This is what was known in " CLIENTS_DATE
                   ". If you know better, say so in a file for --clients.");
    found->severity = verdict != VERDICT_UNKNOWN ? DELTADDL_SEVERITY_ERROR
                      : binds_only_writers       ? DELTADDL_SEVERITY_NOTE
                                                 : DELTADDL_SEVERITY_WARNING;
}

static void find_locked_out(checker *c, void *overrides, const review *r)
{
    list demands = r->after && c->options->readers.count ? new_demands(c->cx->arena, r) : (list){0};
    for (size_t i = 0; i < c->options->readers.count; i++) {
        const char *reader = c->options->readers.items[i];
        FOR_EACH (const char, demand, demands) {
            const client_fact *fact = client_fact_for(*(const list *)overrides, reader, demand);
            if (fact ? fact->verdict != VERDICT_WORKS : !strchr(demand, ':'))
                judge(c, r, reader, demand, fact);
        }
    }
}

const rule breaks_reader = {
    "breaks-reader", "A client that was named with --reader can no longer read or write a table.",
    read_clients, find_locked_out};
