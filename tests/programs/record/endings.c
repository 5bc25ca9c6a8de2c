/* Ten barriers, and then the ending that the argument names. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void die(int number) {
    (void)number;
    kill(getpid(), SIGKILL);
}

static void finalize(void) { MPI_Finalize(); }

int main(int argc, char** argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 10; ++round) {
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (strcmp(argv[1], "hang") == 0) {
        (void)signal(SIGALRM, die);
        alarm(2);
        MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (strcmp(argv[1], "abort") == 0) {
        MPI_Abort(MPI_COMM_WORLD, 7);
    } else if (strcmp(argv[1], "exit") == 0) {
        return 7;
    } else if (strcmp(argv[1], "atexit") == 0) {
        return atexit(finalize);
    } else if (strcmp(argv[1], "fork") == 0) {
        if (fork() == 0) {
            return 0;
        }
        wait(NULL);
    } else if (strcmp(argv[1], "wait") == 0) {
        (void)fclose(fopen("waiting", "w"));
        while (access("go", F_OK) != 0) {
            usleep(10000);
        }
    } else if (strcmp(argv[1], "full") == 0 && rank == 1) {
        const struct rlimit limit = {4096, 4096};
        setrlimit(RLIMIT_FSIZE, &limit);
        for (int round = 0; round < 100000; ++round) {
            MPI_Barrier(MPI_COMM_SELF);
        }
    }
    MPI_Finalize();
    puts("done");
    return 0;
}
