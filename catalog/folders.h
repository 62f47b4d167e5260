/* A table's folder as a whole: before its first commit, and after it is dropped. */
#pragma once

#include "catalog/store/store.h"

/* Data files that are written here have this, a UUID and ".parquet" after their kind. */
#define FILE_NUMBER "-00000-"

/* Whether it holds no more than a CREATE TABLE leaves that is still at work, or has died. */
MUST_CHECK bool folder_is_vacant(context *cx, storage *s, const char *folder, bool *vacant);
/* Follows no link, and spares other tables inside it. If it is interrupted, it can be repeated. */
MUST_CHECK bool folder_delete_table(context *cx, storage *s, const char *folder);
