/* Page compression. Each codec's library is loaded when a page first needs it. */
#pragma once

#include "base/dynamic.h"
#include "catalog/parquet/footer.h"

/* Start one as {.codec = the chunk's}. */
typedef struct {
    int64_t codec;
    dynamic_function functions[3];
} decompressor;

/* Replaces `page` by its content, which must be exactly `size` bytes. */
MUST_CHECK bool decompress(context *cx, const parquet_file *file, decompressor *d, bytes *page,
                           size_t size);
