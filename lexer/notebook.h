/* Cells of exported Databricks notebooks. */
#pragma once

#include "lexer/source.h"

typedef struct {
    const char *comment;  /* how the notebook's own language starts a comment */
    const char *language; /* of cells that name none */
} notebook;

typedef struct {
    uint32_t resume;     /* where lexing goes on */
    const char *skipped; /* the language of a cell with code that is not SQL */
    span span;           /* that cell's first line */
} notebook_cell;

/* A script with no notebook header counts as an SQL notebook. */
const notebook *notebook_of(const source *s);

/* Looks at the cell that starts at `offset`. SQL is unwrapped in place; others are passed over. */
notebook_cell notebook_enter_cell(arena *a, const notebook *book, source *s, uint32_t offset);
