/*
 * Runs a command, and then prints its milliseconds and its peak megabytes as the last line.
 * It ends as the command did. An interpreter cannot measure the peak, because a child's starts at
 * its parent's.
 */
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now_millis(void)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return (double)clock.tv_sec * 1e3 + (double)clock.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    pid_t child;
    int status;
    struct rusage usage;
    double start = now_millis();
    if (argc < 2 || posix_spawn(&child, argv[1], NULL, NULL, argv + 1, environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || !WIFEXITED(status)) {
        (void)fputs("stopwatch: the command did not run to its end\n", stderr);
        return 125;
    }
    printf("%.3f %.1f\n", now_millis() - start, (double)usage.ru_maxrss / 1024);
    return WEXITSTATUS(status);
}
