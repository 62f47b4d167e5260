#include "tests/unit/shell.h"

#include <fcntl.h>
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
static bool cap(int resource, rlim_t most)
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
