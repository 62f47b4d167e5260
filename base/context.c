#include "base/context.h"

#include "base/text.h"

context context_scratch(const context *cx)
{
    return context_in(cx, arena_child(cx->arena));
}

bool tell_progress(context *cx, int64_t bytes_done, int64_t bytes_in_all)
{
    if (cx->overseer) {
        cx->overseer->bytes_done = (uint64_t)MIN(bytes_done, bytes_in_all);
        cx->overseer->bytes_in_all = (uint64_t)bytes_in_all;
    }
    return check_not_cancelled(cx);
}

bool check_not_cancelled(context *cx)
{
    const overseer *o = cx->overseer;
    if (!o || !o->on_progress || o->on_progress(o->host, o->bytes_done, o->bytes_in_all))
        return true;
    /* Without allocating, since this is how a parallel_jobs.watch fails. */
    *cx->error = (diagnostic){CANCELLED, "the statement was cancelled"};
    return false;
}

void report(context *cx, span where, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_vformat(cx->arena, format, arguments);
    va_end(arguments);
    *cx->error = (diagnostic){.code = code, .message = message, .span = where};
}

void report_hint(context *cx, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    cx->error->hint = text_vformat(cx->arena, format, arguments);
    va_end(arguments);
}

void report_span(context *cx, span where)
{
    if (!cx->error->span.end)
        cx->error->span = where;
}

bool failed_with(const context *cx, const char *code)
{
    return text_equal(cx->error->code, code);
}

bool failed_by_circumstance(const context *cx)
{
    return failed_with(cx, "STORAGE_ERROR") || failed_with(cx, "MISSING_LIBRARY") ||
           failed_with(cx, CANCELLED);
}
