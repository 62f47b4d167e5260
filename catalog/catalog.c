#include "catalog/catalog.h"

#include "base/map.h"
#include "base/text.h"
#include "catalog/delta/keep.h"
#include "catalog/folders.h"

/* No name holds a dot, so neither this folder nor an entry's file can clash with an object. */
#define ENTRIES_FOLDER "_deltaddl.entries"

enum { GENERATION_DIGITS = 17 };

struct catalog {
    arena *arena;
    storage *storage;
    const char *warehouse;
    bool sandboxed;
    map temporary; /* entries by name */
    /* The sandbox. */
    map entries;  /* by key */
    map children; /* by key: the list of names that were put below it */
    map tables;   /* snapshots by location */
};

/* The suffix of an object's folder, by the number of parts in its name. */
static const char *const folder_suffixes[] = {NULL, ".catalog", ".db", ""};

catalog *catalog_new(arena *a, storage *s, const char *warehouse, bool sandboxed)
{
    return MAKE(a, catalog, a, s, warehouse, sandboxed, {a, true}, {a, true}, {a, true}, {a});
}

const char *catalog_warehouse(const catalog *c)
{
    return c->warehouse;
}

storage *catalog_storage(const catalog *c)
{
    return c->storage;
}

static const char *key_of(arena *a, list name)
{
    return text_join(a, name, "/");
}

static const char *entry_folder(arena *a, const catalog *c, list name)
{
    const char *root = location_child(a, c->warehouse, ENTRIES_FOLDER);
    return name.count ? location_child(a, root, key_of(a, name)) : root;
}

static const char *entry_file(arena *a, const catalog *c, list name, int64_t generation)
{
    return CONCAT(a, entry_folder(a, c, name), "/", text_from_integer(a, generation), ".json");
}

const char *catalog_usual_location(arena *a, const catalog *c, const catalog_entry *holder,
                                   const char *name)
{
    size_t parts = holder ? holder->name.count + 1 : 1;
    return location_child(a, holder ? holder->location : c->warehouse,
                          CONCAT(a, name, folder_suffixes[parts]));
}

static bool read_newest_entry(context *cx, catalog *c, catalog_entry *entry)
{
    arena *a = cx->arena;
    list files;
    TRY(store_list(cx, c->storage, entry_folder(a, c, entry->name), "", &files));
    FOR_EACH (const folder_entry, file, files) {
        size_t digits = strspn(file->name, "0123456789");
        int64_t generation;
        if (!digits || !text_equal(file->name + digits, ".json"))
            continue;
        TRY((digits <= GENERATION_DIGITS &&
             text_to_integer(text_slice(a, file->name, digits), &generation)) ||
            fail(cx, "CATALOG_DAMAGED", "the catalog entry %s/%s has too high a number",
                 entry_folder(a, c, entry->name), file->name));
        entry->generation = MAX(entry->generation, generation);
    }
    if (entry->generation == NO_GENERATION)
        return true;
    const char *file = entry_file(a, c, entry->name, entry->generation);
    buffer content = {.arena = a};
    return store_read(cx, c->storage, file, 0, ENTRY_SIZE_LIMIT, &content) &&
           entry_from_json(cx, json_parse(a, buffer_bytes(&content)), file, c->warehouse, entry);
}

static bool holds_visible_table(context *cx, catalog *c, const catalog_entry *entry,
                                const char *location, bool *visible)
{
    const snapshot *known = map_get(&c->tables, location);
    if (!known && !entry->deleted_table)
        return log_exists(cx, c->storage, location, visible);
    /* A log that cannot be read is taken for what is left of the deleted table. */
    known = catalog_load(cx, c, location);
    *visible = known && known->version != NO_VERSION &&
               !table_id_is_up_to(known->metadata.id, entry->deleted_table);
    return known || !failed_with(cx, "STORAGE_ERROR");
}

/* Looks in the folder where Spark would have put the object. */
static bool discover(context *cx, catalog *c, catalog_entry *entry, const char *folder_name)
{
    size_t parts = entry->name.count;
    const catalog_entry *holder = NULL;
    if (parts > 1)
        TRY(holder = catalog_find(cx, c, list_head(entry->name, parts - 1)));
    if (holder && holder->kind == OBJECT_NONE)
        return true;
    const char *location = catalog_usual_location(cx->arena, c, holder, folder_name);
    file_info folder = {0};
    if (parts < 3 && text_equal(folder_name, holder ? DEFAULT_SCHEMA : DEFAULT_CATALOG)) {
        folder.is_folder = true;
        location = holder ? holder->location : c->warehouse;
    } else if (parts < 3) {
        TRY(store_stat(cx, c->storage, location, &folder));
    } else {
        TRY(holds_visible_table(cx, c, entry, location, &folder.is_folder));
    }
    if (folder.is_folder)
        *entry = (catalog_entry){entry->name, (object_kind)parts, entry->generation,
                                 .location = location, .discovered = true};
    return true;
}

static bool is_storable(list name)
{
    FOR_EACH (const char, part, name)
        TRY(*part && !strpbrk(part, "./") && strlen(part) < 240);
    return true;
}

static const catalog_entry *remember(catalog *c, const catalog_entry *entry)
{
    arena *a = c->arena;
    const catalog_entry *kept = entry_keep(a, entry);
    const char *key = key_of(a, kept->name);
    if (!map_get(&c->entries, key)) {
        const char *holder = key_of(a, list_head(kept->name, kept->name.count - 1));
        if (!map_get(&c->children, holder))
            map_put(&c->children, holder, NEW(a, list));
        list_push(a, map_get(&c->children, holder), list_last(kept->name));
    }
    map_put(&c->entries, key, kept); /* last, so that it is never known but unlisted */
    return kept;
}

const catalog_entry *catalog_find(context *cx, catalog *c, list name)
{
    arena *a = cx->arena;
    const catalog_entry *known = c->sandboxed ? map_get(&c->entries, key_of(a, name)) : NULL;
    if (known)
        return known;
    catalog_entry *entry = MAKE(a, catalog_entry, .generation = NO_GENERATION);
    FOR_EACH (const char, part, name)
        list_push(a, &entry->name, text_lower(a, part));
    if (!is_storable(name))
        return entry;
    TRY(read_newest_entry(cx, c, entry));

    /* Spark's folders are in lower case, but other writers keep the name as it was given. */
    const char *spellings[] = {list_last(entry->name), list_last(name)};
    size_t spelling_count = text_equal(spellings[0], spellings[1]) ? 1 : 2;
    for (size_t i = 0; i < spelling_count && entry->kind == OBJECT_NONE; i++)
        if (entry->generation == NO_GENERATION || entry->deleted_table)
            TRY(discover(cx, c, entry, spellings[i]));
    return c->sandboxed && entry->kind != OBJECT_NONE ? remember(c, entry) : entry;
}

const catalog_entry *catalog_find_temporary(arena *a, const catalog *c, const char *name)
{
    const catalog_entry *known = map_get(&c->temporary, name);
    return known ? known
                 : MAKE(a, catalog_entry, list_of(a, text_lower(a, name)), .temporary = true);
}

static int entry_order(const void *left, const void *right)
{
    const catalog_entry *l = *(void *const *)left, *r = *(void *const *)right;
    return strcmp(list_last(l->name), list_last(r->name));
}

list catalog_list_temporary(arena *a, const catalog *c)
{
    list entries = {0};
    MAP_EACH (slot, c->temporary)
        if (((const catalog_entry *)slot->value)->kind != OBJECT_NONE)
            list_push(a, &entries, slot->value);
    list_sort(&entries, entry_order);
    return entries;
}

void catalog_forget_temporary(catalog *c)
{
    c->temporary = (map){c->arena, true};
}

static bool add_names_in(context *cx, catalog *c, const char *folder, const char *suffix,
                         list *names)
{
    list found;
    TRY(store_list(cx, c->storage, folder, "", &found));
    FOR_EACH (const folder_entry, f, found) {
        size_t length = strlen(f->name);
        bool can_be_named = utf8_valid_length((bytes){f->name, length}) == length;
        if (can_be_named && text_ends_with(f->name, suffix))
            list_push(cx->arena, names, text_slice(cx->arena, f->name, length - strlen(suffix)));
    }
    return true;
}

bool catalog_list(context *cx, catalog *c, list name, list *entries)
{
    arena *a = cx->arena;
    *entries = (list){0};
    if (name.count >= COUNT_OF(folder_suffixes) - 1)
        return true;
    const catalog_entry *holder = name.count ? catalog_find(cx, c, name) : NULL;
    TRY(holder || !name.count);
    const list *sandboxed = map_get(&c->children, key_of(a, name));
    list candidates = list_copy(a, sandboxed ? *sandboxed : (list){0});
    list_push(a, &candidates, name.count ? DEFAULT_SCHEMA : DEFAULT_CATALOG);
    TRY(add_names_in(cx, c, entry_folder(a, c, holder ? holder->name : name), "", &candidates));
    if (!holder || holder->location)
        TRY(add_names_in(cx, c, holder ? holder->location : c->warehouse,
                         folder_suffixes[name.count + 1], &candidates));

    map seen = {a, .ignores_case = true};
    FOR_EACH (const char, candidate, candidates) {
        if (map_get(&seen, candidate))
            continue;
        const catalog_entry *entry = catalog_find(cx, c, list_plus(a, name, candidate));
        TRY(entry);
        if (entry->kind != OBJECT_NONE && !map_put(&seen, candidate, entry))
            list_push(a, entries, entry);
    }
    list_sort(entries, entry_order);
    return true;
}

static bool list_below(context *cx, catalog *c, list name, list *entries)
{
    list inner;
    TRY(catalog_list(cx, c, name, &inner));
    FOR_EACH (const catalog_entry, entry, inner) {
        list_push(cx->arena, entries, entry);
        TRY(entry->kind > OBJECT_SCHEMA || list_below(cx, c, entry->name, entries));
    }
    return true;
}

bool catalog_list_all(context *cx, catalog *c, list *entries)
{
    *entries = (list){0};
    return list_below(cx, c, (list){0}, entries);
}

static const snapshot *remember_table(catalog *c, const snapshot *s)
{
    const snapshot *kept = snapshot_keep(c->arena, s);
    map_put(&c->tables, kept->location, kept);
    return kept;
}

const snapshot *catalog_load(context *cx, catalog *c, const char *location)
{
    const snapshot *s = map_get(&c->tables, location);
    if (s)
        return s;
    TRY(s = snapshot_load(cx, c->storage, location));
    return c->sandboxed && s->version != NO_VERSION ? remember_table(c, s) : s;
}

bool catalog_is_vacant(context *cx, catalog *c, const char *location, bool *vacant)
{
    *vacant = true;
    return map_get(&c->tables, location) || folder_is_vacant(cx, c->storage, location, vacant);
}

static bool write_entry(context *cx, const catalog *c, const char *file, const json *stored)
{
    buffer content = {.arena = cx->arena};
    json_write(&content, stored);
    buffer_add_char(&content, '\n');
    return store_create(cx, c->storage, file, buffer_bytes(&content), DURABLE);
}

bool catalog_put(context *cx, catalog *c, const catalog_entry *changed)
{
    arena *a = cx->arena;
    catalog_entry next = *changed;
    next.generation++;
    next.discovered = false;
    if (next.temporary) {
        const catalog_entry *kept = entry_keep(c->arena, &next);
        map_put(&c->temporary, list_last(kept->name), kept);
        return true;
    }
    if (c->sandboxed)
        return remember(c, &next);
    return write_entry(cx, c, entry_file(a, c, next.name, next.generation),
                       entry_to_json(a, &next, c->warehouse));
}

bool catalog_put_stored(context *cx, catalog *c, list name, int64_t generation, const json *stored,
                        bool *is_there)
{
    arena *a = cx->arena;
    TRY((name.count && name.count <= 3 && is_storable(name) && generation >= 0) ||
        fail(cx, "CATALOG_DAMAGED", "an entry that is to be stored has no sound name"));
    const char *file = entry_file(a, c, name, generation);
    catalog_entry entry = {name, .generation = generation};
    buffer content = {.arena = a};
    TRY(entry_from_json(cx, stored, file, c->warehouse, &entry));
    *is_there = true;
    if (!c->sandboxed && write_entry(cx, c, file, stored))
        return true;
    TRY(c->sandboxed || failed_with(cx, STORE_TAKEN));
    if (!store_read(cx, c->storage, file, 0, ENTRY_SIZE_LIMIT, &content))
        return c->sandboxed && failed_with(cx, STORE_MISSING) && remember(c, &entry);
    *is_there = json_equal(stored, json_parse(a, buffer_bytes(&content)));
    return true;
}

const snapshot *catalog_pretend(catalog *c, const char *location, const snapshot *s)
{
    return map_put(&c->tables, text_keep(c->arena, location), s);
}

bool catalog_commit(context *cx, catalog *c, const commit *sealed)
{
    return c->sandboxed ? remember_table(c, sealed->outcome) != NULL : commit_publish(cx, sealed);
}

static bool is_folder_of_schema(context *cx, catalog *c, const char *folder, bool *found)
{
    list catalogs, schemas;
    TRY(catalog_list(cx, c, (list){0}, &catalogs));
    FOR_EACH (const catalog_entry, holder, catalogs) {
        TRY(catalog_list(cx, c, holder->name, &schemas));
        FOR_EACH (const catalog_entry, schema, schemas)
            *found |= text_equal(schema->location, folder);
    }
    return true;
}

bool catalog_may_own(context *cx, catalog *c, const char *location, bool *may_own)
{
    const char *folder = location_parent(cx->arena, location);
    *may_own = text_after(location, "memory:") != NULL;
    TRY(*may_own || folder_is_within(cx, c->storage, folder, c->warehouse, may_own));
    return *may_own || is_folder_of_schema(cx, c, folder, may_own);
}

bool catalog_delete_table(context *cx, catalog *c, const char *location)
{
    bool may_own;
    if (c->sandboxed)
        return remember_table(c, snapshot_of_nothing(cx->arena, c->storage, location)) != NULL;
    return catalog_may_own(cx, c, location, &may_own) &&
           (!may_own || folder_delete_table(cx, c->storage, location));
}

bool catalog_delete_folder(context *cx, catalog *c, const char *location)
{
    bool within;
    return c->sandboxed || (folder_is_within(cx, c->storage, location_parent(cx->arena, location),
                                             c->warehouse, &within) &&
                            (!within || folder_delete_if_empty(cx, c->storage, location)));
}
