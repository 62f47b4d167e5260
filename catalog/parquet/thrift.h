/* Thrift's compact protocol, in which Parquet writes its footers and page headers. */
#pragma once

#include "base/buffer.h"

/* A value of any type. Readers accept NULL, and then find nothing. */
typedef struct thrift {
    struct thrift *first, *next; /* the fields of a struct, or the items of a list */
    int64_t integer;             /* also a boolean */
    bytes data;
    int16_t id;
    uint8_t type;
} thrift;

/* Takes one struct off the front of `input`, which it points into. NULL if it is malformed. */
const thrift *thrift_read(arena *a, bytes *input);

const thrift *thrift_field(const thrift *record, int id);
int64_t thrift_integer(const thrift *record, int id, int64_t otherwise);
/* The first item of a field that is a list. */
const thrift *thrift_items(const thrift *record, int id);
