/* What a statement does to the catalog and to the session, in a form that a record can hold. */
#pragma once

#include "exec/core/plan.h"

/* Whether the step changes the warehouse, and not just the session. */
bool step_is_lasting(const plan_step *step);

/* The plan's entries and deletions. `mark` tells its entries from any other writer's. */
MUST_CHECK const json *effects_of(const plan *p, const char *mark);
/* It may be repeated at any time. It stops, with `all_held` false, at an entry that another has
 * taken. */
MUST_CHECK bool effects_apply(context *cx, catalog *c, const json *effects, bool *all_held);

/* The namespace, Spark's and Delta's settings, and the temporary views. */
const json *session_to_json(arena *a, const session *s);
MUST_CHECK bool session_from_json(context *cx, session *s, const json *stored);

/*
 * The session that a file starts with, after `stored`. When a repeatable file runs differs between
 * warehouses, so its session holds the one before it under this key, and that one goes on.
 */
#define SESSION_BEFORE_FILE "before_file"
const json *session_for_file(arena *a, const json *stored, bool is_repeatable);
