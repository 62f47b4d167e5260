/* The store for the local file system. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "catalog/store/store.h"

static bool is_missing(int error)
{
    return error == ENOENT || error == ENOTDIR;
}

static bool failed(context *cx, int error, const char *verb, const char *path)
{
    char reason[128];
    const char *code = is_missing(error) ? STORE_MISSING : "STORAGE_ERROR";
    return fail(cx, code, "could not %s %s: %s", verb, path,
                strerror_r(error, reason, sizeof reason));
}

static bool local_stat(context *cx, void *state, const char *path, file_info *info)
{
    (void)state;
    struct stat status;
    if (stat(path, &status) != 0)
        return is_missing(errno) || failed(cx, errno, "look at", path);
    *info = (file_info){true, S_ISDIR(status.st_mode), status.st_size,
                        (int64_t)status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000};
    return true;
}

/* A descriptor that is closed even if memory runs out while it is open. */
static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

static int read_range(int descriptor, int64_t offset, size_t length, buffer *out)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    length = MIN(length, (size_t)MAX(status.st_size - offset, 0));
    for (buffer_reserve(out, length); length > 0;) {
        ssize_t got = pread(descriptor, out->data + out->length, length, offset);
        if (got == 0 || (got < 0 && errno != EINTR))
            return got ? errno : 0;
        got = MAX(got, 0);
        out->length += (size_t)got;
        length -= (size_t)got;
        offset += got;
    }
    return 0;
}

static bool local_read(context *cx, void *state, const char *path, int64_t offset, size_t length,
                       buffer *out)
{
    (void)state;
    int *descriptor = NEW(cx->arena, int);
    void **owner = arena_defer(cx->arena, close_descriptor);
    /* Without O_NONBLOCK, a pipe that poses as a file would hang us. */
    if ((*descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        return failed(cx, errno, "read", path);
    *owner = descriptor;
    int error = read_range(*descriptor, offset, length, out);
    *owner = NULL;
    close(*descriptor);
    return !error || failed(cx, error, "read", path);
}

static void close_folder(void *folder)
{
    closedir(folder);
}

static bool is_folder(DIR *folder, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

static bool local_list(context *cx, void *state, const char *path, const char *after, list *entries)
{
    (void)state;
    void **owner = arena_defer(cx->arena, close_folder);
    DIR *folder = *owner = opendir(path);
    if (!folder)
        return is_missing(errno) || failed(cx, errno, "list", path);
    for (const struct dirent *entry; errno = 0, entry = readdir(folder);) {
        const char *name = entry->d_name;
        if (strcmp(name, after) > 0 && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            list_push(cx->arena, entries,
                      MAKE(cx->arena, folder_entry, text_copy(cx->arena, name),
                           is_folder(folder, entry)));
    }
    int error = errno;
    *owner = NULL;
    closedir(folder);
    return !error || failed(cx, error, "list", path);
}

/* A new name is durable only when its folder has been synced. Some file systems cannot do that. */
static int sync_folder(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return errno == EACCES ? 0 : errno;
    int error = fsync(descriptor) != 0 && errno != EINVAL ? errno : 0;
    close(descriptor);
    return error;
}

static int make_folder(arena *a, const char *path)
{
    const char *parent = location_parent(a, path);
    int error = mkdir(path, 0777) != 0 ? errno : 0;
    if (error == ENOENT && !(error = make_folder(a, parent)))
        error = mkdir(path, 0777) != 0 ? errno : 0;
    return error && error != EEXIST ? error : sync_folder(parent);
}

static int write_new_file(const char *path, bytes content, durability kept)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), error = 0;
    if (descriptor < 0)
        return errno;
    for (size_t done = 0; done < content.length && !error;) {
        ssize_t written = write(descriptor, content.data + done, content.length - done);
        done += (size_t)MAX(written, 0);
        error = written < 0 && errno != EINTR ? errno : 0;
    }
    if (!error && kept == DURABLE && fsync(descriptor) != 0)
        error = errno;
    return close(descriptor) != 0 && !error ? errno : error;
}

/* Both ways refuse to replace a file. Network file systems have only the second. */
static int publish(const char *temporary, const char *path)
{
    if (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
        return 0;
    if ((errno != EINVAL && errno != ENOSYS) || link(temporary, path) != 0)
        return errno;
    unlink(temporary);
    return 0;
}

static bool local_create(context *cx, void *state, const char *path, bytes content, durability kept)
{
    (void)state;
    arena *a = cx->arena;
    const char *folder = location_parent(a, path);
    const char *temporary = CONCAT(a, folder, random_uuid(a, cx->random, "/."), ".tmp");
    int error = write_new_file(temporary, content, kept);
    if (error == ENOENT && !(error = make_folder(a, folder)))
        error = write_new_file(temporary, content, kept);
    if (error || (error = publish(temporary, path))) {
        unlink(temporary);
        return error == EEXIST ? fail(cx, STORE_TAKEN, "%s already exists", path)
                               : failed(cx, error, "write", path);
    }
    error = kept == DURABLE ? sync_folder(folder) : 0;
    return !error || failed(cx, error, "sync the folder after writing", path);
}

static bool local_delete(context *cx, void *state, const char *path)
{
    (void)state;
    return remove(path) == 0 || is_missing(errno) || errno == ENOTEMPTY ||
           failed(cx, errno, "delete", path);
}

const store_methods local_store = {local_stat, local_read, local_list, local_create, local_delete};
