/* The store for memory: locations. Its files last as long as the session. */
#include "base/calendar.h"
#include "base/map.h"
#include "base/text.h"
#include "catalog/store/store.h"

typedef struct {
    file_info info;
    const char *content;
    map children; /* of a folder: its nodes, by name */
    size_t child_count;
} node;

/* The state is a map from each location to its node. */
void *memory_store_new(arena *a)
{
    return MAKE(a, map, .arena = a);
}

static bool memory_stat(context *cx, void *nodes, const char *location, file_info *info)
{
    (void)cx;
    const node *found = map_get(nodes, location);
    if (found)
        *info = found->info;
    return true;
}

static bool memory_read(context *cx, void *nodes, const char *location, int64_t offset,
                        size_t length, buffer *out)
{
    const node *file = map_get(nodes, location);
    if (!file || file->info.is_folder)
        return fail(cx, STORE_MISSING, "could not read %s: there is no such file", location);
    offset = MIN(offset, file->info.size);
    buffer_append(out, file->content + offset, MIN(length, (size_t)(file->info.size - offset)));
    return true;
}

static bool memory_list(context *cx, void *nodes, const char *location, const char *after,
                        list *entries)
{
    const node *folder = map_get(nodes, location);
    if (!folder)
        return true;
    MAP_EACH (child, folder->children)
        if (strcmp(child->key, after) > 0)
            list_push(cx->arena, entries,
                      MAKE(cx->arena, folder_entry, child->key,
                           ((const node *)child->value)->info.is_folder));
    return true;
}

static void attach(map *nodes, const char *location, const node *added)
{
    arena *a = nodes->arena;
    const char *slash = strrchr(location, '/');
    if (slash) {
        const char *parent = location_parent(a, location);
        if (!map_get(nodes, parent))
            attach(nodes, parent, MAKE(a, node, .info = {true, true}, .children.arena = a));
        node *folder = map_get(nodes, parent);
        map_put(nodes, location, NULL); /* makes room, so that both maps change or neither */
        map_put(&folder->children, slash + 1, added);
        folder->child_count++;
    }
    map_put(nodes, location, added);
}

static bool lies_below_file(arena *a, const map *nodes, const char *location)
{
    const node *ancestor = NULL;
    while (!ancestor && strchr(location, '/'))
        ancestor = map_get(nodes, location = location_parent(a, location));
    return ancestor && !ancestor->info.is_folder;
}

static bool memory_create(context *cx, void *state, const char *location, bytes content,
                          durability kept)
{
    (void)kept;
    map *nodes = state;
    arena *a = nodes->arena;
    if (map_get(nodes, location))
        return fail(cx, STORE_TAKEN, "%s already exists", location);
    if (lies_below_file(cx->arena, nodes, location))
        return fail(cx, STORE_MISSING, "could not write %s: its folder is a file", location);
    attach(nodes, text_copy(a, location),
           MAKE(a, node, .info = {true, false, (int64_t)content.length, clock_millis()},
                .content = arena_copy(a, content.data, content.length), .children.arena = a));
    return true;
}

static bool memory_delete(context *cx, void *nodes, const char *location)
{
    const node *found = map_get(nodes, location);
    const char *slash = strrchr(location, '/');
    if (!found || found->child_count || !slash)
        return true;
    node *folder = map_get(nodes, location_parent(cx->arena, location));
    map_put(&folder->children, slash + 1, NULL);
    folder->child_count--;
    map_put(nodes, location, NULL);
    return true;
}

const store_methods memory_store = {memory_stat, memory_read, memory_list, memory_create,
                                    memory_delete};
