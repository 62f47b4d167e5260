#include "base/text.h"
#include "exec/check/checker.h"

table_facts *facts_of(checker *c, const char *location)
{
    table_facts *facts = map_get(&c->tables, location);
    if (!facts)
        map_put(&c->tables, text_copy(c->arena, location), facts = NEW(c->arena, table_facts));
    return facts;
}

place place_here(checker *c, span where)
{
    return place_at(&c->findings, c->site, c->script, where);
}

deltaddl_diagnostic *check_warn(checker *c, const rule *r, place where, const char *message,
                                const char *hint)
{
    return findings_add(&c->findings, where, DELTADDL_SEVERITY_WARNING, r->name, message, hint);
}
