/*
 * Names to tables and views. Each change to a name is a new small file in the warehouse, created
 * only if absent, so racing writers cannot overwrite each other.
 *
 * A sandboxed catalog reads the warehouse but keeps every change in memory. That is all that
 * tells a dry run or a check from a real run.
 */
#pragma once

#include "catalog/delta/commit.h"
#include "catalog/entry.h"

typedef struct catalog catalog;

catalog *catalog_new(arena *a, storage *s, const char *warehouse, bool sandboxed);
const char *catalog_warehouse(const catalog *c);
storage *catalog_storage(const catalog *c);

/* `name` has one to three parts, in any case. A free name gives an entry too. */
MUST_CHECK const catalog_entry *catalog_find(context *cx, catalog *c, list name);
const catalog_entry *catalog_find_temporary(arena *a, const catalog *c, const char *name);
/* What exists directly below `name`, in order. No name gives the catalogs. */
MUST_CHECK bool catalog_list(context *cx, catalog *c, list name, list *entries);
/* Everything that exists, each object after what holds it. */
MUST_CHECK bool catalog_list_all(context *cx, catalog *c, list *entries);
list catalog_list_temporary(arena *a, const catalog *c);
void catalog_forget_temporary(catalog *c);
/* Where Spark would put the object `name`, given the entry of what holds it. */
const char *catalog_usual_location(arena *a, const catalog *c, const catalog_entry *holder,
                                   const char *name);

MUST_CHECK const snapshot *catalog_load(context *cx, catalog *c, const char *location);
/* Whether a new table may be made at a location that holds none. */
MUST_CHECK bool catalog_is_vacant(context *cx, catalog *c, const char *location, bool *vacant);

/* These two fail with STORE_TAKEN if what they build on has changed since it was read. */
MUST_CHECK bool catalog_put(context *cx, catalog *c, const catalog_entry *changed);
MUST_CHECK bool catalog_commit(context *cx, catalog *c, const commit *sealed);
/* Stores an entry that is spelled out. `is_there` is false if that generation is another entry. */
MUST_CHECK bool catalog_put_stored(context *cx, catalog *c, list name, int64_t generation,
                                   const json *stored, bool *is_there);
/* Makes catalog_load give `s`, or read the table again if that is NULL. Gives what was set before.
 */
const snapshot *catalog_pretend(catalog *c, const char *location, const snapshot *s);

/* Whether a managed table can lie there: in memory, the warehouse or a schema's own folder. */
MUST_CHECK bool catalog_may_own(context *cx, catalog *c, const char *location, bool *may_own);
/* Deletes such a table's folder, and no other. Follows no link, and spares tables inside it. */
MUST_CHECK bool catalog_delete_table(context *cx, catalog *c, const char *location);
/* Deletes a schema's or a catalog's folder if nothing is left in it. */
MUST_CHECK bool catalog_delete_folder(context *cx, catalog *c, const char *location);
