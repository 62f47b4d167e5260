#include "exec/rows/batch.h"

batch batch_new(arena *a, size_t width, size_t count)
{
    return (batch){NEW_ARRAY(a, const value *, width), width, count};
}

value *batch_column(arena *a, batch *b, size_t index)
{
    value *column = arena_alloc(a, b->count * sizeof(value));
    b->columns[index] = column;
    return column;
}

void batch_fill(arena *a, batch *b, size_t index, value each)
{
    value *column = batch_column(a, b, index);
    for (size_t row = 0; row < b->count; row++)
        column[row] = each;
}

void batch_keep(arena *a, batch *b, const uint16_t *positions, size_t count)
{
    if (count == b->count)
        return;
    batch kept = batch_new(a, b->width, count);
    for (size_t i = 0; i < b->width; i++) {
        value *column = b->columns[i] ? batch_column(a, &kept, i) : NULL;
        for (size_t row = 0; column && row < count; row++)
            column[row] = b->columns[i][positions[row]];
    }
    *b = kept;
}

void batch_row(const batch *b, size_t index, value *cells)
{
    for (size_t i = 0; i < b->width; i++)
        cells[i] = b->columns[i] ? b->columns[i][index] : NULL_VALUE;
}

batch batch_of_rows(arena *a, list rows, size_t width, size_t *next)
{
    batch b = batch_new(a, width, MIN(rows.count - *next, BATCH_ROWS));
    for (size_t i = 0; i < width; i++) {
        value *column = batch_column(a, &b, i);
        for (size_t row = 0; row < b.count; row++)
            column[row] = ((const value *)rows.items[*next + row])[i];
    }
    *next += b.count;
    return b;
}
