#include "catalog/store/remote/xml.h"

#include <expat.h>

#include "base/dynamic.h"
#include "base/text.h"

#define EXPAT(name) DYNAMIC(cx, "libexpat.so.1", name)

typedef struct element {
    struct element *parent;
    const char *name;
    json *children;
    buffer text;
} element;

typedef struct {
    arena *arena;
    element *open;
    XML_Parser parser;
    __typeof__(XML_ParserFree) *release;
} reader;

static void start_element(void *state, const char *name, const char **attributes)
{
    (void)attributes;
    reader *r = state;
    r->open = MAKE(r->arena, element, r->open, text_copy(r->arena, name), json_object(r->arena),
                   {r->arena});
}

static void end_element(void *state, const char *name)
{
    (void)name;
    reader *r = state;
    element *e = r->open;
    r->open = e->parent;
    json_add(r->arena, r->open->children, e->name,
             json_first(e->children) ? e->children : json_string(r->arena, buffer_text(&e->text)));
}

static void add_text(void *state, const char *text, int length)
{
    buffer_append(&((reader *)state)->open->text, text, (size_t)length);
}

static void release_parser(void *resource)
{
    const reader *r = resource;
    r->release(r->parser);
}

bool xml_parse(context *cx, bytes text, const json **document)
{
    arena *a = cx->arena;
    __typeof__(XML_ParserCreate) *create = EXPAT(XML_ParserCreate);
    __typeof__(XML_SetUserData) *set_state = EXPAT(XML_SetUserData);
    __typeof__(XML_SetElementHandler) *on_element = EXPAT(XML_SetElementHandler);
    __typeof__(XML_SetCharacterDataHandler) *on_text = EXPAT(XML_SetCharacterDataHandler);
    __typeof__(XML_Parse) *parse = EXPAT(XML_Parse);
    element *top = MAKE(a, element, .children = json_object(a), .text.arena = a);
    reader *r = MAKE(a, reader, a, top, NULL, EXPAT(XML_ParserFree));
    TRY(create && set_state && on_element && on_text && parse && r->release);
    *arena_defer(a, release_parser) = r;
    if (!(r->parser = create(NULL)))
        arena_exhausted(a);
    set_state(r->parser, r);
    on_element(r->parser, start_element, end_element);
    on_text(r->parser, add_text);
    *document =
        parse(r->parser, text.data, (int)text.length, true) == XML_STATUS_OK ? top->children : NULL;
    return true;
}

void xml_write(buffer *out, const char *name, const char *text)
{
    buffer_format(out, "<%s>", name);
    for (; *text; text++)
        buffer_format(out, strchr("<>&", *text) ? "&#%d;" : "%c", *text);
    buffer_format(out, "</%s>", name);
}
