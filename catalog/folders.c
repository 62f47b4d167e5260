#include "catalog/folders.h"

#include "base/text.h"
#include "catalog/delta/log.h"

enum { UUID_LENGTH = 36 };

static bool is_log(const folder_entry *entry)
{
    return text_equal(entry->name, "_delta_log");
}

static bool is_own_file(const char *name)
{
    const char *uuid = text_after(name, "part" FILE_NUMBER);
    return store_is_draft(name) || (uuid && strcspn(uuid, ".") == UUID_LENGTH &&
                                    text_equal(uuid + UUID_LENGTH, ".parquet"));
}

static bool holds_only_leftovers(context *cx, storage *s, const char *folder, bool is_top,
                                 bool *vacant)
{
    list entries;
    TRY(store_list(cx, s, folder, "", &entries));
    FOR_EACH (const folder_entry, entry, entries)
        if (*vacant && entry->is_folder && strchr(entry->name, '='))
            TRY(holds_only_leftovers(cx, s, location_child(cx->arena, folder, entry->name), false,
                                     vacant));
        else
            *vacant &= (is_top && is_log(entry)) || is_own_file(entry->name);
    return true;
}

bool folder_is_vacant(context *cx, storage *s, const char *folder, bool *vacant)
{
    *vacant = true;
    return holds_only_leftovers(cx, s, folder, true, vacant);
}

/* A bucket has no links, and each look there would be a request. */
bool folder_is_within(context *cx, storage *s, const char *folder, const char *root, bool *within)
{
    arena *a = cx->arena;
    for (; location_below(folder, root); folder = location_parent(a, folder)) {
        file_info own = {0}, log = {0};
        TRY(*folder != '/' || store_stat(cx, s, folder, &own) || own.is_link);
        TRY(own.is_link || !own.exists || store_stat(cx, s, log_folder(a, folder), &log));
        if (own.is_link || log.exists || text_equal(location_name(folder), "_delta_log"))
            break;
    }
    *within = text_equal(folder, root);
    return true;
}

bool folder_delete_if_empty(context *cx, storage *s, const char *folder)
{
    file_info info;
    TRY(store_stat(cx, s, folder, &info) || info.is_link);
    return (info.exists && !info.is_folder && !info.is_link) || store_delete(cx, s, folder);
}

/* The log goes last and oldest first, so what is left can never be read as an earlier table. */
static int deletion_order(const void *left, const void *right)
{
    const folder_entry *l = *(void *const *)left, *r = *(void *const *)right;
    return is_log(l) != is_log(r) ? is_log(l) - is_log(r) : strcmp(l->name, r->name);
}

static bool delete_tree(context *cx, storage *s, const char *folder, bool is_top)
{
    list entries;
    TRY(store_list(cx, s, folder, "", &entries));
    list_sort(&entries, deletion_order);
    if (is_top != (entries.count && is_log(list_last(entries))))
        return true;
    FOR_EACH (const folder_entry, entry, entries) {
        const char *inner = location_child(cx->arena, folder, entry->name);
        TRY(entry->is_folder ? delete_tree(cx, s, inner, false) : store_delete(cx, s, inner));
    }
    return store_delete(cx, s, folder);
}

/* If the folder is itself a link, the first step deletes the link and leaves nothing to list. */
bool folder_delete_table(context *cx, storage *s, const char *folder)
{
    return folder_delete_if_empty(cx, s, folder) && delete_tree(cx, s, folder, true);
}
