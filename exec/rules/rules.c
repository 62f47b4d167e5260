#include "exec/rules/rules.h"

#include "base/text.h"

/* These are found while the comments are read, and are rules so that they can be switched off. */
static const rule unknown_ignore = {"unknown-ignore", "A deltaddl-ignore comment names no rule."};
static const rule unused_ignore = {"unused-ignore",
                                   "A deltaddl-ignore comment has nothing to ignore."};
static const rule unknown_table = {
    "unknown-table", "A table is not defined in the files, so it is checked only in part."};

const rule *const all_rules[] = {
    &destructive,      &protocol_upgrade_rule,
    &breaks_reader,    &random_file_prefixes,
    &breaks_streaming, &data_remains,
    &drop_then_add,    &breaks_view,
    &null_in_old_rows, &breaks_consumer,
    &unknown_table,    &unknown_ignore,
    &unused_ignore,    NULL,
};

const rule *rule_named(const char *name)
{
    const rule *const *r = all_rules;
    while (*r && !text_equal((*r)->name, name))
        r++;
    return *r;
}
