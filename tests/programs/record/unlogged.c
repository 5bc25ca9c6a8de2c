/* On two ranks: sums up, perhaps after doing twice something that is not logged. Rank 0 prints the sum. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

static void send_in_parts(int rank, int* value) {
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) {
        MPI_Psend_init(value, 1, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    } else {
        MPI_Precv_init(value, 1, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    }
    MPI_Start(&request);
    if (rank == 0) {
        MPI_Pready(0, request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
#else
    *value = rank;
#endif
}

int main(int argc, char** argv) {
    int rank = 0;
    MPI_Comm others = MPI_COMM_NULL;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&others);
    if (others != MPI_COMM_NULL) {
        MPI_Comm_disconnect(&others);
        return MPI_Finalize();
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int value = 20 + rank;
    for (int round = 0; round < 2 && argc > 1; ++round) {
        if (strcmp(argv[1], "spawn") == 0) {
            MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 1, MPI_COMM_WORLD, &others, MPI_ERRCODES_IGNORE);
            MPI_Comm_disconnect(&others);
        } else {
            send_in_parts(rank, &value);
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%d\n", value);
    }
    return MPI_Finalize();
}
