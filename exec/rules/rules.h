/* The rules of check. Each has a file here, and a page in docs/rules. */
#pragma once

#include "exec/check/events.h"

extern const rule breaks_consumer, breaks_reader, breaks_streaming, breaks_view, data_remains,
    destructive, drop_then_add, null_in_old_rows, protocol_upgrade_rule, random_file_prefixes;

/* Ends with NULL. */
extern const rule *const all_rules[];
const rule *rule_named(const char *name);
