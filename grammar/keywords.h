/* The words that the grammar knows. None is reserved. */
#pragma once

#include <stddef.h>

enum { KEYWORD_SIZE = 16 };

#define COMMON_TYPES                                                                               \
    "BIGINT BOOLEAN DATE DECIMAL DOUBLE FLOAT INT INTEGER LONG SMALLINT STRING TIMESTAMP VARCHAR"

typedef struct {
    char word[KEYWORD_SIZE];
    unsigned short terminal;
} keyword;

extern const keyword keywords[];
extern const size_t keyword_count;

/* In any case; NULL for other words. */
const keyword *keyword_find(const char *word, size_t length);
