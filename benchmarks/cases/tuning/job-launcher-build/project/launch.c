#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Run a job, which waits at a gate until its pid has been logged. */
int main(int argc, char **argv)
{
    int gate[2], status;
    char byte;

    if (argc < 2 || pipe(gate))
        return 2;
    pid_t job = fork();
    if (job < 0)
        return 2;
    if (job == 0) {
        close(gate[1]);
        read(gate[0], &byte, 1);
        execvp(argv[1], argv + 1);
        _exit(127);
    }
    fprintf(stderr, "started %d\n", (int)job);
    close(gate[1]);
    waitpid(job, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
