#include "exec/erasure/lineage.h"

#include "base/text.h"

#include "catalog/delta/log.h"
#include "catalog/delta/mapping.h"
#include "catalog/delta/schema.h"

typedef struct {
    const char *name, *parent; /* the second is a stored name; NULL at the top */
    list former_names;
} known_field;

lineage lineage_start(arena *a)
{
    return (lineage){a, .first_version = NO_VERSION, {a, true}, {a, true}, {a, true}};
}

typedef struct {
    lineage *lineage;
    bool is_mapped;
    map fields;
} survey;

static void note_fields(survey *s, const data_type *type, list names, list stored_names,
                        const char *parent)
{
    arena *a = s->fields.arena;
    FOR_EACH (const field, f, type->fields) {
        list path = list_plus(a, names, f->name),
             stored = list_plus(a, stored_names, s->is_mapped ? field_physical_name(f) : f->name);
        const char *key = path_text(a, stored);
        const known_field *before = map_get(&s->lineage->fields, key);
        list former = before ? before->former_names : (list){0};
        if (type->kind == TYPE_STRUCT)
            map_put(&s->fields, key,
                    MAKE(a, known_field, path_text(a, path), parent,
                         text_listed(former, f->name)
                             ? former
                             : list_plus(a, former, text_copy(a, f->name))));
        note_fields(s, f->type, path, stored, type->kind == TYPE_STRUCT ? key : parent);
    }
}

static dropped_column *add_dropped(lineage *l, dropped_column column)
{
    dropped_column *added = CLONE(l->arena, &column);
    list_push(l->arena, &l->dropped, added);
    map_put(&l->dropped_by_name, added->stored_name, added);
    return added;
}

static void bring_back(lineage *l, const dropped_column *column)
{
    map_put(&l->dropped_by_name, column->stored_name, NULL);
    FOR_EACH (const dropped_column, other, l->dropped)
        if (other == column)
            list_remove(&l->dropped, other_index);
}

void lineage_add(lineage *l, int64_t version, const metadata *m, bool is_restore)
{
    survey now = {l, mapping_mode_of(m) != MAPPING_NONE, {l->arena, true}};
    note_fields(&now, m->schema, (list){0}, (list){0}, NULL);
    /* Removing column mapping moves each column to its logical name. */
    bool moves = l->was_mapped && !now.is_mapped;
    MAP_EACH (entry, l->fields) {
        const known_field *f = entry->value,
                          *parent = f->parent ? map_get(&l->fields, f->parent) : NULL;
        if (moves && map_get(&now.fields, f->name))
            map_put(&l->moved, entry->key, f->name);
        else if (!map_get(&now.fields, entry->key) &&
                 (!parent || map_get(&now.fields, moves ? parent->name : f->parent)))
            add_dropped(l, (dropped_column){f->name, entry->key, f->former_names, version});
    }
    MAP_EACH (entry, now.fields) {
        dropped_column *earlier =
            map_get(&l->fields, entry->key) ? NULL : map_get(&l->dropped_by_name, entry->key);
        if (earlier && is_restore)
            bring_back(l, earlier);
        else if (earlier)
            earlier->name_is_reused = true;
    }
    l->first_version = l->first_version == NO_VERSION ? version : l->first_version;
    l->fields = now.fields;
    l->was_mapped = now.is_mapped;
}

/* A field that a moved column has lost, under either of its stored names. */
static dropped_column *dropped_below(const lineage *l, const char *old_name, const char *new_name)
{
    FOR_EACH (dropped_column, column, l->dropped) {
        const char *after_old = name_after(column->stored_name, old_name),
                   *after_new = name_after(column->stored_name, new_name);
        if ((after_old && *after_old == '.') || (after_new && *after_new == '.'))
            return column;
    }
    return NULL;
}

dropped_column *lineage_find(arena *scratch, lineage *l, const stored_part *part, int64_t version)
{
    bool is_live = part->is_live && !part->is_misfit;
    TRY(!is_live || l->dropped.count);
    const char *key = path_text(scratch, part->path);
    dropped_column *column = map_get(&l->dropped_by_name, key);
    if (is_live)
        return column && column->name_is_reused && version < column->version ? column : NULL;
    const char *moved = column ? NULL : map_get(&l->moved, key);
    if (moved && !(column = map_get(&l->dropped_by_name, moved)) && map_get(&l->fields, moved))
        return dropped_below(l, key, moved);
    if (column)
        return column;
    key = text_copy(l->arena, key);
    return add_dropped(
        l, (dropped_column){key, key, list_of(l->arena, text_copy(l->arena, list_last(part->path))),
                            NO_VERSION});
}
