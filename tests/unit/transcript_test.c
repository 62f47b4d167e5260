/* Runs the files in tests/transcripts, whose README describes them. */
#include <glob.h>
#include <regex.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/unit/shell.h"

#define TRANSCRIPTS PROJECT "/tests/transcripts"
#define COMMAND_MARK "-- $ "

static glob_t transcripts;

static int find_transcripts(void)
{
    if (glob(TRANSCRIPTS "/*.sql", 0, NULL, &transcripts) != 0)
        abort();
    return (int)transcripts.gl_pathc;
}

static const char *with_stable_words(const char *text)
{
    static const struct {
        const char *pattern, *word;
    } unstable[] = {
        {"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "UUID"},
        {"[0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:[0-9]{2}:[0-9]{2}(\\.[0-9]+)?", "TIME"},
        {"\\<[12][0-9]{12}\\>", "MILLIS"},
        {"deltaddl[ /][0-9]+\\.[0-9]+\\.[0-9]+", "DELTADDL-VERSION"},
    };
    for (size_t i = 0; i < COUNT_OF(unstable); i++) {
        regex_t pattern;
        buffer out = {.arena = a};
        ck_assert_int_eq(regcomp(&pattern, unstable[i].pattern, REG_EXTENDED), 0);
        for (regmatch_t match; regexec(&pattern, text, 1, &match, 0) == 0; text += match.rm_eo)
            buffer_format(&out, "%.*s%s", (int)match.rm_so, text, unstable[i].word);
        regfree(&pattern);
        text = CONCAT(a, buffer_text(&out), text);
    }
    return text;
}

static list commands_of(const char *name, const char *script)
{
    list commands = {0}, lines = text_split(a, script, '\n');
    FOR_EACH (const char, line, lines)
        if (text_after(line, COMMAND_MARK))
            list_push(a, &commands, text_after(line, COMMAND_MARK));
    return commands.count ? commands : list_of(a, CONCAT(a, "deltaddl --keep-going ", name));
}

static const char *enter_folder_with_links(const char *script_path, const char *name)
{
    const char *folder = enter_scratch_folder();
    ck_assert_int_eq(symlink(script_path, name) | symlink(TRANSCRIPTS "/inputs", "inputs") |
                         symlink(PROJECT "/docs/examples", "examples"),
                     0);
    return folder;
}

static const char *const pages[] = {"README.md", "docs/usage.md", "docs/erasing.md"};

/* In a console block, a line that starts with $ is a command, and the rest is what it prints. */
TEST_EACH(the_examples_in_the_manual_are_true, pages)
{
    const char *page = read_file(CONCAT(a, PROJECT "/", pages[row])).data;
    enter_folder_with_links(PROJECT "/docs", "docs");
    ASSERT_CONTAINS(page, "```console\n$ ");
    for (const char *at = page; (at = strstr(at, "\n$ "));) {
        const char *command = text_slice(a, at + 3, strcspn(at + 3, "\n"));
        const char *shown = at + 3 + strlen(command) + 1;
        const char *next = strstr(shown - 1, "\n$ "), *fence = strstr(shown - 1, "\n```");
        at = next && next < fence ? next : fence;
        ck_assert_str_eq(text_trim(a, output_of(CONCAT(a, command, " || true"))),
                         text_trim(a, text_slice(a, shown, (size_t)(at + 1 - shown))));
    }
}

TEST_TIMES(the_command_prints_what_is_expected, find_transcripts())
{
    const char *path = transcripts.gl_pathv[row], *name = strrchr(path, '/') + 1;
    const char *expected = CONCAT(a, text_slice(a, path, strlen(path) - strlen("sql")), "out");
    const char *folder = enter_folder_with_links(path, name);
    list commands = commands_of(name, read_file(path).data);
    buffer out = {.arena = a};
    FOR_EACH (const char, command, commands)
        buffer_format(&out, "%s$ %s\n%s", command_index ? "\n" : "", command,
                      with_stable_words(replaced(output_of(command), folder, "FOLDER")));

    const char *actual = location_child(a, folder, "actual.out");
    write_file(getenv("REGENERATE") ? expected : actual, buffer_bytes(&out));
    setenv("EXPECTED", expected, true);
    ck_assert_msg(text_equal(buffer_text(&out), read_file(expected).data), "%s, in %s:\n%.3000s",
                  name, actual, output_of("diff -u \"$EXPECTED\" actual.out"));
}
