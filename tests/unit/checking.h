/* Checking a history of migrations through the public API. */
#pragma once

#include "tests/unit/warehouse.h"

/* In a history, this ends one file. They are named V1__step.sql, V2__step.sql and so on. */
#define THEN "\n-- next file\n"
#define TEXTS(...)                                                                                 \
    ((deltaddl_texts){(const char *const[]){__VA_ARGS__},                                          \
                      COUNT_OF(((const char *const[]){__VA_ARGS__}))})

/* Writes a file into the current folder, which is a temporary one. Returns `path`. */
const char *script_at(const char *path, const char *content);
/* Writes the files into a new folder, and returns its path. */
const char *history_of(const char *history);

/* NULL if the check fails as a whole; `db` then has the error. It uses `warehouse`, if there is
 * one. */
const deltaddl_report *try_check(deltaddl_check_options options);
const deltaddl_report *check_history(const char *history, deltaddl_check_options options);

/* As in "V2:1 warning data-remains, V3:2 error breaks-view". */
const char *findings_of(const deltaddl_report *r);
/* The same for one code, which is then left out: "V2:1 warning". */
const char *findings_with(const deltaddl_report *r, const char *code);
/* And for the errors, without the word: "V3:2 breaks-view". */
const char *errors_of(const deltaddl_report *r);
/* Fails the test unless there is exactly one finding with that code. */
const deltaddl_diagnostic *the_finding(const deltaddl_report *r, const char *code);
