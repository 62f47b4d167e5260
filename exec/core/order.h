/* Which files of a folder are migrations, and in which order they run. */
#pragma once

#include "catalog/store/store.h"

typedef struct {
    const char *path;
    const char *version; /* from the file's name, such as "1.2"; may be NULL */
    bool repeatable;
    const char *name; /* the path below the folder that was searched */
} script_file;

/* Appends `path` if it is a file, or the SQL files below it in order. Undo files are left out. */
MUST_CHECK bool scripts_find(context *cx, const char *path, list *files);

const script_file *script_file_at(arena *a, const char *path, const char *name);

/* The version that a file's name, or `text` alone, starts with; or NULL. */
const char *version_in(arena *a, const char *text);
int version_compare(const char *left, const char *right);
