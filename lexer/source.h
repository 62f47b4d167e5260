/* A script as it was saved, the text that is lexed, and the way back from one to the other. */
#pragma once

#include "base/buffer.h"
#include "base/context.h"
#include "base/map.h"

enum { SCRIPT_SIZE_LIMIT = 1 << 30 };

typedef struct {
    const char *name;
    const char *original; /* without a byte order mark, and with \n line ends */
    uint32_t original_length;
    char *text; /* with variables replaced; spans point here */
    uint32_t length;
    buffer replacements;
    uint32_t known_offset, known_line, known_line_start; /* the last place that was located */
} source;

typedef struct {
    uint32_t line, column; /* from 1; columns count characters */
    bytes excerpt;         /* the line, or the part of a long one that is near the place */
    bytes marked;          /* the part of the excerpt that the span covers */
} source_place;

/* Copies `content`, which must be UTF-8. `variables` maps names to text, and may be NULL. */
MUST_CHECK source *source_open(context *cx, const char *name, bytes content, const map *variables);

/* These are quick when asked about nearby places in turn. */
uint32_t source_line(source *s, uint32_t offset);
source_place source_locate(source *s, span where);

/* The first ${name}, {name} or {{ name }} in `text`, or NULL. */
const char *placeholder_within(arena *a, bytes text);
