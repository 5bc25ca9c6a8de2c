/* Ten barriers, and then the ending that the first argument names. If it goes on, the second is a count of further
 * calls. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void finalize(void) { MPI_Finalize(); }

int main(int argc, char** argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 10; ++round) {
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (strcmp(argv[1], "hang") == 0) {
        (void)fclose(fopen("waiting", "w"));
        MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (strcmp(argv[1], "signal") == 0) {
        (void)raise((int)strtol(argv[2], NULL, 10));
    } else if (strcmp(argv[1], "fault") == 0) {
        *(volatile char*)argv[argc] = 0;
    } else if (strcmp(argv[1], "error") == 0) {
        MPI_Send(NULL, 0, MPI_BYTE, 99, 0, MPI_COMM_WORLD);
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
    }
    for (long left = argc > 2 ? strtol(argv[2], NULL, 10) : 0; left > 0; --left) {
        MPI_Barrier(MPI_COMM_SELF);
    }
    MPI_Finalize();
    puts("done");
    return 0;
}
