/* Which files of a folder are migrations, and in which order they run. */
#pragma once

#include "catalog/store/store.h"

typedef struct {
    const char *path;
    const char *version; /* from the file's name, such as "1.2"; may be NULL */
    bool repeatable;
    const char *name; /* the path below the folder that was searched */
    const char *twin; /* the name of an earlier file with the same Flyway version; or NULL */
} script_file;

/* Appends `path` if it is a file, or the SQL files below it in order. Undo files are left out. */
MUST_CHECK bool scripts_find(context *cx, const char *path, list *files);
/* Fails for a file that has a twin. Two branches have then each added "the next" migration. */
MUST_CHECK bool script_check_version(context *cx, const script_file *file);

const script_file *script_file_at(arena *a, const char *path, const char *name);

/* The version that a file's name, or `text` alone, starts with; or NULL. */
const char *version_in(arena *a, const char *text);
int version_compare(const char *left, const char *right);
