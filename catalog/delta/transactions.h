/* The txn actions by which a writer marks how far it has come. */
#pragma once

#include "catalog/delta/snapshot.h"

typedef struct {
    int64_t mark;    /* -1 if there is none */
    int64_t version; /* of the commit that has it; the newest, if that commit has been cleaned up */
} transaction;

/* The newest mark of `name` in the table. It may miss one that is no later than `after_version`. */
MUST_CHECK bool transaction_since(context *cx, storage *s, const char *location,
                                  int64_t after_version, const char *name, transaction *found);
