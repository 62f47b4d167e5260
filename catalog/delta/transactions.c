#include "catalog/delta/transactions.h"

#include "base/text.h"
#include "catalog/delta/files.h"

typedef struct {
    const char *name;
    int64_t mark;
} search;

static bool note_mark(context *cx, action_kind kind, const json *action, void *state)
{
    (void)cx, (void)kind;
    search *s = state;
    if (text_equal(json_get_text(action, "appId"), s->name))
        s->mark = json_get_integer(action, "version", -1);
    return true;
}

bool transaction_since(context *cx, storage *s, const char *location, int64_t after_version,
                       const char *name, transaction *found)
{
    const snapshot *newest = snapshot_load(cx, s, location);
    TRY(newest);
    search wanted = {name, -1};
    action_reader reader = {ACTION_TRANSACTION, note_mark, &wanted};
    for (found->version = newest->version; found->version > after_version; found->version--) {
        if (!actions_read_commit(cx, s, location, found->version, &reader)) {
            TRY(failed_with(cx, STORE_MISSING) && files_replay(cx, newest, reader));
            found->version = newest->version;
            break;
        }
        if (wanted.mark >= 0)
            break;
    }
    found->mark = wanted.mark;
    return true;
}
