#include "exec/migrate/folder.h"

#include "base/digest.h"
#include "base/text.h"
#include "exec/core/scripts.h"

bool folder_read(context *cx, const char *path, const map *variables, list *migrations)
{
    list files = {0};
    file_info folder = {0};
    TRY(local_store.stat(cx, NULL, path, &folder));
    TRY(folder.is_folder || fail(cx, "UNREADABLE_INPUT", "there is no folder %s", path));
    TRY(scripts_find(cx, path, &files));
    FOR_EACH (const script_file, file, files) {
        migration *m =
            MAKE(cx->arena, migration, file->name, file, script_read(cx, file->path, variables));
        TRY(m->script && (m->checksum = digest_text(
                              cx, (bytes){m->script->original, m->script->original_length})));
        list_push(cx->arena, migrations, m);
    }
    return true;
}

/* Comments and spacing are left out, so that only a change of meaning counts. */
static const char *checksum_with(context *cx, const char *earlier, const piece *statement)
{
    context scratch = context_scratch(cx);
    buffer words = {.arena = scratch.arena};
    buffer_add(&words, earlier);
    for (size_t i = 0; statement->tokens && i < statement->token_count; i++) {
        span where = statement->tokens[i].span;
        buffer_add_char(&words, '\0');
        buffer_append(&words, statement->text + where.start, where.end - where.start);
    }
    const char *checksum = digest_text(cx, buffer_bytes(&words));
    arena_free(scratch.arena);
    return checksum;
}

bool migration_split(context *cx, migration *m)
{
    arena *a = cx->arena;
    if (m->statements.count || m->skipped_cells.count)
        return true;
    splitter pieces = splitter_start(a, m->script);
    for (piece next; (next = splitter_next(&pieces, a)).kind != PIECE_END;) {
        list_push(a, next.kind == PIECE_STATEMENT ? &m->statements : &m->skipped_cells,
                  CLONE(a, &next));
        if (next.kind != PIECE_STATEMENT)
            continue;
        list_push(a, &m->checksums,
                  checksum_with(cx, m->checksums.count ? list_last(m->checksums) : "", &next));
        TRY(list_last(m->checksums));
    }
    return true;
}

bool migration_state_of(context *cx, const history *h, migration *m, migration_state *state)
{
    const json *entry = map_get(&h->applied, m->name);
    const progress *done = &h->done;
    bool repeats = m->file->repeatable;
    if (text_equal(done->file, m->name) && done->statements) {
        TRY(migration_split(cx, m));
        bool starts_alike = done->statements <= m->statements.count &&
                            (!done->checksum ||
                             text_equal(done->checksum, m->checksums.items[done->statements - 1]));
        *state = starts_alike ? STATE_PARTIAL : repeats ? STATE_CHANGED : STATE_EDITED;
    } else if (!entry) {
        *state = STATE_PENDING;
    } else if (!text_equal(json_get_text(entry, "checksum"), m->checksum)) {
        *state = repeats ? STATE_CHANGED : STATE_EDITED;
    } else {
        *state = json_is_true(json_get(entry, "is_marked")) ? STATE_MARKED : STATE_APPLIED;
    }
    return true;
}

/* A repeatable file may be retired. */
static void add_if_missing(arena *a, const map *present, const char *name, list *migrations)
{
    const script_file *file =
        name && !map_get(present, name) ? script_file_at(a, name, name) : NULL;
    if (file && !file->repeatable)
        list_push(a, migrations, MAKE(a, migration, name, file));
}

migration_state *folder_assess(context *cx, const history *h, list *migrations)
{
    arena *a = cx->arena;
    map present = {a};
    FOR_EACH (const migration, m, *migrations)
        map_put(&present, m->name, m);
    MAP_EACH (entry, h->applied)
        add_if_missing(a, &present, entry->key, migrations);
    add_if_missing(a, &present, h->done.file, migrations);

    migration_state *states = NEW_ARRAY(a, migration_state, migrations->count);
    bool later_has_run = false;
    for (size_t i = migrations->count; i-- > 0;) {
        migration *m = migrations->items[i];
        states[i] = STATE_MISSING;
        if (!m->script)
            continue;
        TRY(migration_state_of(cx, h, m, &states[i]));
        if (states[i] == STATE_PENDING && later_has_run)
            states[i] = STATE_OUT_OF_ORDER;
        else
            later_has_run |= !m->file->repeatable && states[i] != STATE_PENDING;
        if (states[i] == STATE_PENDING && m->file->twin)
            states[i] = STATE_DUPLICATE;
    }
    return states;
}

bool migration_check_state(context *cx, const history *h, const migration *m, migration_state state)
{
    if (state == STATE_MISSING)
        return fail(cx, "MIGRATION_MISSING", "%s has been applied, but is not in the folder",
                    m->name) ||
               hint(cx, "Put it back under that name. If it is newer than this folder, update the "
                        "folder.");
    if (state == STATE_DUPLICATE)
        return script_check_version(cx, m->file);
    if (state == STATE_OUT_OF_ORDER)
        return fail(cx, "MIGRATION_OUT_OF_ORDER",
                    "%s is new, but comes before a file that has been applied", m->name) ||
               hint(cx, "Give it a version after the last one.");
    if (state == STATE_EDITED && text_equal(h->done.file, m->name))
        return fail(cx, "MIGRATION_EDITED",
                    "the first %lld statements of %s have been applied, and have changed since",
                    (long long)h->done.statements, m->name) ||
               hint(cx, "Change only the statements after them, and give their placeholders the "
                        "same values.");
    return state != STATE_EDITED ||
           fail(cx, "MIGRATION_EDITED", "%s has changed since it was applied", m->name) ||
           hint(cx, "Undo the edit, and put the change into a new file.");
}

bool folder_cut(context *cx, list migrations, const char *version, size_t *count)
{
    const char *wanted = version_in(cx->arena, version);
    *count = 0;
    FOR_EACH (const migration, m, migrations)
        if (wanted && m->script && m->file->version &&
            version_compare(m->file->version, wanted) == 0)
            *count = m_index + 1;
    return *count ||
           fail(cx, "INVALID_OPTIONS", "no file in the folder has the version %s", version);
}
