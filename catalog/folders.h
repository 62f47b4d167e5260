/* A table's folder as a whole: before its first commit, and after it is dropped. */
#pragma once

#include "catalog/store/store.h"

/* Data files that are written here have this, a UUID and ".parquet" after their kind. */
#define FILE_NUMBER "-00000-"

/* Whether it holds no more than a CREATE TABLE leaves that is still at work, or has died. */
MUST_CHECK bool folder_is_vacant(context *cx, storage *s, const char *folder, bool *vacant);
/*
 * Whether files in `folder` would be part of `root`: it lies below that, with no link, log or other
 * table on the way. It need not exist yet.
 */
MUST_CHECK bool folder_is_within(context *cx, storage *s, const char *folder, const char *root,
                                 bool *within);
/* Deletes an empty folder, or a link; never a file. */
MUST_CHECK bool folder_delete_if_empty(context *cx, storage *s, const char *folder);
/* Follows no link, and spares other tables inside it. If it is interrupted, it can be repeated. */
MUST_CHECK bool folder_delete_table(context *cx, storage *s, const char *folder);
