/* The least that a commit can cost: writes 1 KB, syncs it, and links it to its final name. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        (void)fputs("Usage: bare-commit TEMPORARY FINAL\n", stderr);
        return EXIT_FAILURE;
    }
    char content[1024];
    memset(content, 'x', sizeof content);
    int file = open(argv[1], O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (file >= 0 && write(file, content, sizeof content) == sizeof content && fsync(file) == 0 &&
        link(argv[1], argv[2]) == 0)
        return EXIT_SUCCESS;
    perror("bare-commit");
    return EXIT_FAILURE;
}
