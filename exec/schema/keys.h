/* Databricks' keys. They inform and are not enforced, so the catalog holds them, not the log. */
#pragma once

#include "exec/core/names.h"

#define PRIMARY_KEY "PRIMARY KEY"

typedef struct {
    const char *name, *kind;
    list columns;           /* logical names */
    const char *references; /* SQL for a foreign key's other table and its columns */
} table_key;

/* A key goes when one of its columns is dropped, and follows one that is renamed. */
list keys_of(arena *a, const catalog_entry *entry, const data_type *schema);
catalog_entry *entry_with_keys(arena *a, const catalog_entry *entry, const data_type *schema,
                               list keys);

/* CONSTRAINT name PRIMARY KEY (a, b) */
const char *key_sql(arena *a, const table_key *key);
