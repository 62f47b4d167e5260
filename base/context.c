#include "base/context.h"

#include "base/text.h"

context context_scratch(const context *cx)
{
    context scratch = *cx;
    scratch.arena = arena_child(cx->arena);
    return scratch;
}

void report(context *cx, span where, const char *code, const char *format, ...)
{
    buffer message = {.arena = cx->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&message, format, arguments);
    va_end(arguments);
    *cx->error = (diagnostic){.code = code, .message = buffer_text(&message), .span = where};
}

void report_hint(context *cx, const char *format, ...)
{
    buffer advice = {.arena = cx->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&advice, format, arguments);
    va_end(arguments);
    cx->error->hint = buffer_text(&advice);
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
