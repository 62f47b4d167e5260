/* Growing text or bytes, and views of bytes that belong to someone else. */
#pragma once

#include <stdarg.h>

#include "base/arena.h"

typedef struct {
    const char *data;
    size_t length;
} bytes;

/* Start one as {.arena = a}. */
typedef struct {
    arena *arena;
    char *data;
    size_t length, capacity;
} buffer;

/* Room for `length` more bytes. Add to `length` what was written there. */
char *buffer_reserve(buffer *b, size_t length);

void buffer_append(buffer *b, const void *data, size_t length);
void buffer_add(buffer *b, const char *text);
void buffer_add_char(buffer *b, char c);
void buffer_format(buffer *b, const char *format, ...) PRINTF_LIKE(2);
void buffer_vformat(buffer *b, const char *format, va_list arguments);

/* The content, terminated. It stays valid for as long as the arena does. */
char *buffer_text(buffer *b);
bytes buffer_bytes(buffer *b);
