/* Line editing, history and completion. libedit is loaded only when a REPL starts. */
#pragma once

#include "deltaddl.h"

typedef struct editor editor;

/* NULL, after saying why, if libedit cannot be loaded. */
editor *editor_open(deltaddl *db);
void editor_close(editor *e);

/* A line with its line end; NULL at the end of input or after Ctrl-C. `earlier` is for completion.
 */
const char *editor_read(editor *e, const char *prompt, const char *earlier);
void editor_remember(editor *e, const char *entry);
