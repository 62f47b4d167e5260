#include "tests/unit/shell.h"

#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

const char *enter_scratch_folder(void)
{
    ck_assert_int_eq(chdir(temporary_folder()), 0);
    setenv("PATH", CONCAT(a, location_parent(a, COMMAND), ":", getenv("PATH")), true);
    setenv("DELTADDL_WAREHOUSE", "warehouse", true);
    return *arena_defer(a, free) = getcwd(NULL, 0);
}

/* Zero is no cap. */
static bool cap(unsigned resource, rlim_t most)
{
    return !most || setrlimit(resource, &(struct rlimit){most, most}) == 0;
}

const char *capped_output_of(caps most, const char *command)
{
#ifdef __SANITIZE_ADDRESS__
    most = (caps){.cpu_seconds = most.cpu_seconds * 10};
#endif
    int ends[2], status;
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        if (cap(RLIMIT_AS, (rlim_t)most.megabytes << 20) && cap(RLIMIT_CPU, most.cpu_seconds))
            execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    buffer out = {.arena = a};
    for (ssize_t got; (got = read(ends[0], buffer_reserve(&out, 4096), 4096)) > 0;)
        out.length += (size_t)got;
    close(ends[0]);
    ck_assert_msg(waitpid(child, &status, 0) == child && WIFEXITED(status), "killed: %.500s",
                  command);
    if (WEXITSTATUS(status))
        buffer_format(&out, "[exit status %d]\n", WEXITSTATUS(status));
    return buffer_text(&out);
}

const char *output_of(const char *command)
{
    return capped_output_of((caps){0}, command);
}

const char *with_stable_words(const char *text)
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
