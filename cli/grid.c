/* Rows as a table with aligned columns. */
#include <stdlib.h>
#include <string.h>

#include "cli/results.h"
#include "cli/terminal.h"

/* The first rows decide the widths, so memory does not grow with the result. */
enum { ROWS_MEASURED = 1000, BYTES_MEASURED = 16 << 20 };

typedef struct {
    size_t count;
    size_t *widths;
    deltaddl_cell *rest; /* of the row that is being printed */
} grid;

static deltaddl_cell shown(deltaddl_cell cell)
{
    return cell.data ? cell : (deltaddl_cell){"NULL", strlen("NULL")};
}

/* Takes the first line off a cell. After the last, its data is NULL. */
static deltaddl_cell take_line(deltaddl_cell *cell)
{
    const char *end = cell->data ? memchr(cell->data, '\n', cell->length) : NULL;
    deltaddl_cell line = {cell->data, end ? (size_t)(end - cell->data) : cell->length};
    *cell = end ? (deltaddl_cell){end + 1, cell->length - line.length - 1} : (deltaddl_cell){0};
    return line;
}

static void measure(grid *g, const deltaddl_cell *row)
{
    for (size_t i = 0; i < g->count; i++) {
        for (deltaddl_cell rest = row[i]; rest.data;) {
            deltaddl_cell line = take_line(&rest);
            size_t width = write_visible(NULL, line.data, line.length);
            g->widths[i] = width > g->widths[i] ? width : g->widths[i];
        }
    }
}

static void print_rule(const grid *g)
{
    for (size_t i = 0; i < g->count; i++) {
        putchar('+');
        write_repeated(stdout, '-', g->widths[i] + 2);
    }
    puts("+");
}

static void print_row(const grid *g, const deltaddl_cell *row, text_style style)
{
    for (size_t i = 0; i < g->count; i++)
        g->rest[i] = shown(row[i]);
    for (bool more = true; more; puts("|")) {
        more = false;
        for (size_t i = 0; i < g->count; i++) {
            deltaddl_cell line = take_line(&g->rest[i]);
            printf("| %s", style ? styled(stdout, style) : "");
            size_t width = write_visible(stdout, line.data, line.length);
            fputs(style ? styled(stdout, STYLE_PLAIN) : "", stdout);
            write_repeated(stdout, ' ', 1 + (width < g->widths[i] ? g->widths[i] - width : 0));
            more |= g->rest[i].data != NULL;
        }
    }
}

static deltaddl_cell copied(deltaddl_cell cell)
{
    return (deltaddl_cell){memcpy(resized(NULL, cell.length, 1), cell.data, cell.length),
                           cell.length};
}

bool print_grid(deltaddl *db, const deltaddl_result *result)
{
    size_t count = result->column_count, held = 0, bytes = 0;
    grid g = {count, resized(NULL, count, sizeof(size_t)),
              resized(NULL, count, sizeof(deltaddl_cell))};
    deltaddl_cell *cells = resized(NULL, count, sizeof *cells);
    for (; held < count; held++) {
        g.widths[held] = 0;
        cells[held] =
            copied((deltaddl_cell){result->column_names[held], strlen(result->column_names[held])});
    }
    const deltaddl_cell *row;
    deltaddl_status status;
    while ((status = deltaddl_next_row(db, DELTADDL_AS_TEXT, &row)) == DELTADDL_OK &&
           held <= ROWS_MEASURED * count && bytes < BYTES_MEASURED) {
        cells = resized(cells, held + count, sizeof *cells);
        for (size_t i = 0; i < count; i++)
            bytes += (cells[held++] = copied(shown(row[i]))).length;
    }
    bool prints = status != DELTADDL_ERROR;
    for (size_t at = 0; at < held; at += count)
        measure(&g, cells + at);
    for (size_t at = 0; prints && at < held; at += count) {
        if (at <= count)
            print_rule(&g);
        print_row(&g, cells + at, at ? STYLE_PLAIN : STYLE_BOLD);
    }
    for (; status == DELTADDL_OK && !ferror(stdout);
         status = deltaddl_next_row(db, DELTADDL_AS_TEXT, &row))
        print_row(&g, row, STYLE_PLAIN);
    if (prints)
        print_rule(&g);
    while (held)
        free((void *)cells[--held].data);
    free(cells);
    free(g.widths);
    free(g.rest);
    return status != DELTADDL_ERROR;
}
