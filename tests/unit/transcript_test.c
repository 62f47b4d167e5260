/* Runs the files in tests/transcripts, whose README describes them. */
#include <glob.h>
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
