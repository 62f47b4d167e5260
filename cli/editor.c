#include "cli/editor.h"

#include <dlfcn.h>
#include <histedit.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"

#ifdef DELTADDL_LINKS_ALL
#define LIBEDIT NULL
#else
#define LIBEDIT "libedit.so.2"
#endif
/* Calls a function of libedit, with the type that its header declares. */
#define CALL(name) (__extension__(__typeof__(name) *) dlsym(libedit, #name))

enum { HISTORY_SIZE = 1000, MOST_LISTED = 100, LISTING_WIDTH = 80 };

struct editor {
    deltaddl *db;
    completer *complete;
    EditLine *line;
    History *history;
    char *history_file;
    const char *prompt, *earlier;
};

static void *libedit;

static editor *editor_of(EditLine *line)
{
    editor *e;
    CALL(el_get)(line, EL_CLIENTDATA, &e);
    return e;
}

static const char *prompt_of(EditLine *line)
{
    return editor_of(line)->prompt;
}

static size_t shared_length(const deltaddl_completions *found)
{
    const char *first = found->candidates[0];
    size_t length = strlen(first);
    for (size_t i = 1; i < found->count; i++)
        while (strncasecmp(first, found->candidates[i], length) != 0 ||
               (first[length] & 0xC0) == 0x80)
            length--;
    return length;
}

static void list_candidates(const deltaddl_completions *found)
{
    size_t column = LISTING_WIDTH;
    for (size_t i = 0; i < found->count && i < MOST_LISTED; i++) {
        size_t length = strlen(found->candidates[i]);
        bool wraps = column + length >= LISTING_WIDTH;
        fputs(wraps ? "\n" : "  ", stdout);
        column = (wraps ? 0 : column + 2) + write_visible(stdout, found->candidates[i], length);
    }
    puts(found->count > MOST_LISTED ? "  ..." : "");
    fflush(stdout);
}

static unsigned char replace_word(EditLine *line, const char *typed,
                                  const deltaddl_completions *found)
{
    size_t length = shared_length(found);
    if (found->count > 1 && length <= strlen(typed)) {
        list_candidates(found);
        return CC_REDISPLAY;
    }
    char *word = resized(NULL, length + 2, 1);
    bool ends_word = found->count == 1 && !strchr(found->candidates[0] + 1, '.');
    snprintf(word, length + 2, "%.*s%s", (int)length, found->candidates[0], ends_word ? " " : "");
    CALL(el_deletestr)(line, (int)mbstowcs(NULL, typed, 0));
    CALL(el_insertstr)(line, word);
    free(word);
    return CC_REFRESH;
}

static unsigned char on_tab(EditLine *line, int key)
{
    (void)key;
    const editor *e = editor_of(line);
    const LineInfo *info = CALL(el_line)(line);
    int length = (int)(info->cursor - info->buffer);
    /* Pasted SQL is often indented with tabs. */
    if (strspn(info->buffer, " ") >= (size_t)length && *e->earlier)
        return CALL(el_insertstr)(line, "    ") == 0 ? CC_REFRESH : CC_ERROR;
    char *entry;
    if (asprintf(&entry, "%s%.*s", e->earlier, length, info->buffer) < 0)
        return CC_ERROR;
    deltaddl_completions found = e->complete(e->db, entry);
    unsigned char outcome =
        found.count ? replace_word(line, entry + found.start, &found) : CC_ERROR;
    free(entry);
    return outcome;
}

static char *history_file(void)
{
    const char *chosen = getenv("DELTADDL_HISTORY"), *home = getenv("HOME");
    char *path = NULL;
    return (chosen || home) && asprintf(&path, "%s%s", chosen ? chosen : home,
                                        chosen ? "" : "/.deltaddl_history") > 0
               ? path
               : NULL;
}

editor *editor_open(deltaddl *db, completer *complete)
{
    if (!(libedit = dlopen(LIBEDIT, RTLD_NOW))) {
        fprintf(stderr, "deltaddl: the REPL needs libedit: %s\n", dlerror());
        return NULL;
    }
    setlocale(LC_CTYPE, "C.UTF-8");
    editor *e = resized(NULL, 1, sizeof *e);
    *e = (editor){db, complete, CALL(el_init)("deltaddl", stdin, stdout, stderr),
                  CALL(history_init)(), history_file()};
    HistEvent event;
    CALL(history)(e->history, &event, H_SETSIZE, HISTORY_SIZE);
    CALL(history)(e->history, &event, H_SETUNIQUE, 1);
    if (e->history_file)
        CALL(history)(e->history, &event, H_LOAD, e->history_file);
    CALL(el_set)(e->line, EL_CLIENTDATA, e);
    CALL(el_set)(e->line, EL_EDITOR, "emacs");
    CALL(el_set)(e->line, EL_SIGNAL, 1);
    CALL(el_set)(e->line, EL_PROMPT, prompt_of);
    CALL(el_set)(e->line, EL_HIST, CALL(history), e->history);
    /* el_set would leak its wide copies of these texts. */
    CALL(el_wset)(e->line, EL_ADDFN, L"complete", L"Complete a word", on_tab);
    CALL(el_set)(e->line, EL_BIND, "^I", "complete", NULL);
    CALL(el_set)(e->line, EL_BIND, "^R", "em-inc-search-prev", NULL);
    CALL(el_set)(e->line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    CALL(el_source)(e->line, NULL);
    return e;
}

void editor_close(editor *e)
{
    CALL(history_end)(e->history);
    CALL(el_end)(e->line);
    free(e->history_file);
    free(e);
}

const char *editor_read(editor *e, const char *prompt, const char *earlier)
{
    int count;
    e->prompt = prompt;
    e->earlier = earlier;
    return CALL(el_gets)(e->line, &count);
}

void editor_remember(editor *e, const char *entry)
{
    HistEvent event;
    CALL(history)(e->history, &event, H_ENTER, entry);
    if (e->history_file)
        CALL(history)(e->history, &event, H_SAVE, e->history_file);
}
