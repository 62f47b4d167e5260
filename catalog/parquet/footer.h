/* A Parquet file's footer: its schema, and where each column's chunks lie. */
#pragma once

#include "catalog/parquet/thrift.h"
#include "catalog/store/store.h"

/* These three are numbered as in the format. */
typedef enum {
    PARQUET_GROUP = -1,
    PARQUET_BOOLEAN,
    PARQUET_INT32,
    PARQUET_INT64,
    PARQUET_INT96,
    PARQUET_FLOAT,
    PARQUET_DOUBLE,
    PARQUET_BYTE_ARRAY,
    PARQUET_FIXED_BYTES,
} parquet_type;

typedef enum { PARQUET_REQUIRED, PARQUET_OPTIONAL, PARQUET_REPEATED } parquet_repetition;

typedef enum { GROUP_STRUCT, GROUP_LIST, GROUP_MAP } parquet_group_kind;

typedef struct {
    const char *name;
    parquet_type type;
    parquet_repetition repetition;
    parquet_group_kind group_kind; /* a list or map has one child, which is repeated */
    size_t width;                  /* of a value in bytes; zero for booleans and byte arrays */
    unsigned definition_level, repetition_level;
    size_t leaf_index;
    list children;
} parquet_node;

typedef struct {
    int64_t offset, size, value_count;
    int64_t codec;
} parquet_chunk;

typedef struct {
    int64_t row_count;
    parquet_chunk *chunks; /* by leaf index */
} parquet_row_group;

typedef struct {
    storage *storage;
    const char *location;
    int64_t size;
    const parquet_node *root;
    size_t leaf_count;
    list row_groups;
} parquet_file;

MUST_CHECK parquet_file *parquet_open(context *cx, storage *s, const char *location);

const parquet_node *parquet_child(const parquet_node *group, const char *name);
/* A list's element, which in the older layouts is its repeated child itself. */
const parquet_node *parquet_list_element(const parquet_node *list_group);

/* Reports what is wrong with the file. Always false. */
static inline bool parquet_damaged(context *cx, const parquet_file *file, const char *problem)
{
    return fail(cx, "FAILED_READ_FILE", "could not read the Parquet file %s: %s", file->location,
                problem);
}
