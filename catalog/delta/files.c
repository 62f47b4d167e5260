#include "catalog/delta/files.h"

#include "base/map.h"
#include "base/text.h"
#include "catalog/delta/actions.h"
#include "catalog/delta/z85.h"

const char *file_location(arena *a, const snapshot *s, const json *action)
{
    return location_from_uri(a, s->location, json_get_text(action, "path"));
}

const char *file_key(arena *a, const snapshot *s, const json *action)
{
    const json *vector = json_get(action, "deletionVector");
    const char *location = file_location(a, s, action);
    if (!json_get_text(vector, "pathOrInlineDv"))
        return location;
    return CONCAT(a, location, "//", json_get_text(vector, "pathOrInlineDv"), "@",
                  text_from_integer(a, json_get_integer(vector, "offset", 0)));
}

const char *file_vector_location(arena *a, const snapshot *s, const json *add)
{
    enum { ENCODED_UUID = 20 };
    const json *vector = json_get(add, "deletionVector");
    const char *kind = json_get_text(vector, "storageType"),
               *text = json_get_text(vector, "pathOrInlineDv");
    if (text && text_equal(kind, "p"))
        return location_from_uri(a, s->location, text);
    TRY(text && text_equal(kind, "u") && strlen(text) >= ENCODED_UUID);
    size_t prefix = strlen(text) - ENCODED_UUID;
    buffer uuid = {.arena = a}, name = {.arena = a};
    TRY(z85_decode(text + prefix, &uuid));
    buffer_format(&name, "./%.*s/deletion_vector_", (int)prefix, text);
    for (size_t i = 0; i < uuid.length; i++)
        buffer_format(&name, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
                      (unsigned char)uuid.data[i]);
    buffer_add(&name, ".bin");
    return location_resolve(a, s->location, buffer_text(&name));
}

int64_t file_row_count(arena *a, const json *add)
{
    const json *statistics = json_parse_text(a, json_get_text(add, "stats"));
    return json_get_integer(statistics ? statistics : json_get(add, "stats_parsed"), "numRecords",
                            -1);
}

typedef struct {
    const snapshot *snapshot;
    file_visitor *visit;
    void *state;
    map settled;  /* the keys that a newer commit has added or removed */
    list removed; /* by the commit being read, in which an add outweighs a remove */
    bool in_checkpoint;
} file_replay;

static bool replay_file(context *cx, action_kind kind, const json *action, void *state)
{
    file_replay *r = state;
    arena *a = r->settled.arena;
    int64_t size = json_get_integer(action, "size", -1);
    if (!json_get_text(action, "path") ||
        (kind == ACTION_ADD && (size < 0 || size > INT64_C(1) << 46)))
        return fail(cx, "DELTA_LOG_DAMAGED",
                    "the log of %s has a file without a path or a sound size",
                    r->snapshot->location);
    const char *key = file_key(cx->arena, r->snapshot, action);
    if (map_get(&r->settled, key))
        return true;
    if (kind == ACTION_REMOVE) {
        list_push(a, &r->removed, text_copy(a, key));
        return true;
    }
    if (!r->in_checkpoint)
        map_put(&r->settled, text_copy(a, key), r);
    return r->visit(cx, action, r->state);
}

static void finish_commit(file_replay *r)
{
    FOR_EACH (const char, key, r->removed)
        map_put(&r->settled, key, r);
    r->removed.count = 0;
}

bool files_each(context *outer, const snapshot *s, file_visitor *visit, void *state)
{
    context cx = context_scratch(outer);
    file_replay r = {s, visit, state, .settled.arena = cx.arena};
    action_reader reader = {ACTION_ADD | ACTION_REMOVE, replay_file, &r};
    for (; s->previous; s = s->previous) {
        TRY(!s->file_actions.length || actions_read_lines(&cx, s->file_actions, &reader));
        finish_commit(&r);
    }
    for (int64_t version = s->version; version > s->segment.checkpoint_version; version--) {
        TRY(actions_read_commit(&cx, s->storage, s->location, version, &reader));
        finish_commit(&r);
    }
    r.in_checkpoint = true;
    reader.wanted = ACTION_ADD;
    TRY(actions_read_checkpoint(&cx, s->storage, s->location, &s->segment, &reader));
    arena_free(cx.arena);
    return true;
}

static bool count_file(context *cx, const json *add, void *state)
{
    file_totals *totals = state;
    totals->count++;
    totals->size = (int64_t)((uint64_t)totals->size + (uint64_t)json_get_integer(add, "size", 0));
    if (!totals->may_hold_rows)
        totals->may_hold_rows = file_row_count(cx->arena, add) != 0;
    return true;
}

bool files_total(context *cx, const snapshot *s, file_totals *totals)
{
    *totals = (file_totals){0};
    return files_each(cx, s, count_file, totals);
}
