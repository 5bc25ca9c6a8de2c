/* Sends itself so many messages, and prints the seconds that took. Each makes six events. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int value = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const double start = MPI_Wtime();
    for (long left = strtol(argv[1], NULL, 10); left > 0; --left) {
        MPI_Send(&value, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
        MPI_Recv(&value, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    printf("seconds %f\n", MPI_Wtime() - start);
    return MPI_Finalize();
}
