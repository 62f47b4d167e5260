#include "exec/core/order.h"

#include "base/text.h"

#define DIGITS "0123456789"

/* A number this long is a time. Times of different precision are in the order of their text. */
enum { TIMESTAMP_DIGITS = 8, FOLDER_DEPTH_LIMIT = 32 };

const char *version_in(arena *a, const char *text)
{
    text += ascii_lower(*text) == 'v';
    TRY(is_digit(*text));
    /* Before a double underscore, Flyway also takes single ones between the numbers. */
    const char *separators = strstr(text, "__") || !text[strspn(text, DIGITS "._")] ? "._" : ".",
               *end = text + strspn(text, DIGITS);
    while (*end && (strchr(separators, *end) || *end == '-') && is_digit(end[1]))
        end += 1 + strspn(end + 1, DIGITS);
    return text_slice(a, text, (size_t)(end - text));
}

static int compare_numbers(const char *left, size_t left_length, const char *right,
                           size_t right_length)
{
    bool are_times =
        MIN(left_length, right_length) >= TIMESTAMP_DIGITS && *left != '0' && *right != '0';
    size_t length = MAX(left_length, right_length);
    size_t left_padding = are_times ? 0 : length - left_length,
           right_padding = are_times ? 0 : length - right_length;
    for (size_t i = 0; i < length; i++) {
        int l = i >= left_padding && i - left_padding < left_length ? left[i - left_padding] : '0';
        int r =
            i >= right_padding && i - right_padding < right_length ? right[i - right_padding] : '0';
        if (l != r)
            return l - r;
    }
    return 0;
}

int version_compare(const char *left, const char *right)
{
    int order = 0;
    while (!order && (*left || *right)) {
        size_t left_length = strspn(left, DIGITS), right_length = strspn(right, DIGITS);
        order = compare_numbers(left, left_length, right, right_length);
        left += left_length + (left[left_length] != '\0');
        right += right_length + (right[right_length] != '\0');
    }
    return order;
}

/* Flyway's versions count across subfolders. Other files go folder by folder. */
typedef enum { STAGE_FLYWAY, STAGE_OTHER, STAGE_REPEATABLE } stage;

static stage stage_of(const script_file *file)
{
    const char *name = location_name(file->path);
    if (file->repeatable)
        return STAGE_REPEATABLE;
    return file->version && *name == 'V' && strstr(name, "__") ? STAGE_FLYWAY : STAGE_OTHER;
}

static int folder_order(const char *left, const char *right)
{
    const char *left_name = location_name(left), *right_name = location_name(right);
    if (left_name - left == right_name - right &&
        strncmp(left, right, (size_t)(left_name - left)) == 0)
        return 0;
    size_t shared = 0;
    while (left[shared] == right[shared])
        shared++;
    bool left_ends = left + shared >= left_name, right_ends = right + shared >= right_name;
    return left_ends != right_ends ? right_ends - left_ends : strverscmp(left, right);
}

static int script_order(const void *left, const void *right)
{
    const script_file *l = *(void *const *)left, *r = *(void *const *)right;
    int order = (int)stage_of(l) - (int)stage_of(r);
    if (!order && stage_of(l) == STAGE_OTHER)
        order = folder_order(l->path, r->path);
    if (!order)
        order = l->version && r->version ? version_compare(l->version, r->version)
                                         : !l->version - !r->version;
    order = order ? order : strverscmp(location_name(l->path), location_name(r->path));
    return order ? order : strcmp(l->path, r->path);
}

static bool is_forward_script(arena *a, const char *name)
{
    const char *lower = text_lower(a, name);
    bool undoes = (*name == 'U' && is_digit(name[1]) && strstr(name, "__")) ||
                  text_ends_with(lower, ".down.sql") || text_ends_with(lower, ".undo.sql");
    return text_ends_with(lower, ".sql") && !undoes;
}

const script_file *script_file_at(arena *a, const char *path, const char *name)
{
    return MAKE(a, script_file, path, version_in(a, location_name(path)),
                text_after(location_name(path), "R__") != NULL, name);
}

static bool gather(context *cx, const char *folder, const char *below, int depth, list *files)
{
    arena *a = cx->arena;
    list entries = {0};
    TRY(depth < FOLDER_DEPTH_LIMIT ||
        fail(cx, "UNREADABLE_INPUT", "%s lies more than %d folders deep", folder,
             FOLDER_DEPTH_LIMIT));
    TRY(local_store.list(cx, NULL, folder, "", &entries));
    FOR_EACH (const folder_entry, entry, entries) {
        const char *path = CONCAT(a, folder, text_ends_with(folder, "/") ? "" : "/", entry->name);
        path += text_after(path, "./") ? strlen("./") : 0;
        if (*entry->name != '.' && entry->is_folder)
            TRY(gather(cx, path, CONCAT(a, below, entry->name, "/"), depth + 1, files));
        else if (*entry->name != '.' && is_forward_script(a, entry->name))
            list_push(a, files, script_file_at(a, path, CONCAT(a, below, entry->name)));
    }
    return true;
}

/* Other ways to name files may share a number on purpose, such as a day's. */
static void find_twins(list sorted)
{
    const script_file *earlier = NULL;
    FOR_EACH (script_file, file, sorted) {
        if (earlier && stage_of(file) == STAGE_FLYWAY &&
            version_compare(earlier->version, file->version) == 0)
            file->twin = earlier->name;
        earlier = file;
    }
}

bool script_check_version(context *cx, const script_file *file)
{
    return !file->twin ||
           fail(cx, "MIGRATION_DUPLICATE_VERSION", "%s has the same version as %s", file->name,
                file->twin) ||
           hint(cx, "Give the newer of the two a version after the last one.");
}

bool scripts_find(context *cx, const char *path, list *files)
{
    file_info info = {0};
    list found = {0};
    TRY(local_store.stat(cx, NULL, path, &info));
    if (!info.is_folder)
        found = list_of(cx->arena, script_file_at(cx->arena, path, path));
    TRY(!info.is_folder || gather(cx, path, "", 0, &found));
    list_sort(&found, script_order);
    find_twins(found);
    list_extend(cx->arena, files, found);
    return found.count || fail(cx, "UNREADABLE_INPUT", "there is no .sql file in %s", path);
}
