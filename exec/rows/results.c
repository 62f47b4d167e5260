#include "exec/rows/results.h"

#include "exec/rows/cursor.h"
#include "exec/rows/obstacles.h"

typedef struct {
    cursor *cursor;
    batch batch;
    size_t next;
} result;

static bool next_row(context *cx, void *state, const json **row)
{
    result *r = state;
    if (r->next == r->batch.count) {
        TRY(cursor_next(r->cursor, &r->batch));
        r->next = 0;
    }
    json *cells = r->batch.count ? json_array(cx->arena) : NULL;
    *row = cells;
    if (!cells)
        return true;
    FOR_EACH (const field, f, r->cursor->relation->type->fields)
        json_append(cx->arena, cells,
                    value_to_json(cx->arena, f->type, r->batch.columns[f_index][r->next]));
    r->next++;
    return true;
}

bool plan_result(plan *p, const relation *query)
{
    note_query_obstacles(p, query);
    if (plan_touches_rows(p) && type_contains(query->type, TYPE_VARIANT))
        plan_obstacle(p, query->span, "showing a VARIANT");
    if (!plan_touches_rows(p))
        return true;
    result *r = MAKE(p->arena, result, cursor_open(p, query));
    p->row_type = type_unbounded(p->arena, query->type);
    p->stream = (row_stream){next_row, r};
    return r->cursor;
}
