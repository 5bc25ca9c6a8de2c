/* A ring with a collective after each step. Rank 2 sleeps in each, and the ring is waited for by polling. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char** argv) {
    int rank = 0;
    int size = 0;
    int value = 0;
    MPI_Comm copy;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < 4; ++step) {
        MPI_Request request;
        MPI_Irecv(&value, 1, MPI_INT, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &request);
        usleep(rank == 2 ? 400000 : 0);
        MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD); /* after the sleep */
        for (int flag = 0; !flag; usleep(flag ? 0 : 200)) {
            MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
        }
        step % 2 == 0 ? MPI_Barrier(MPI_COMM_WORLD) : MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    }
    return MPI_Finalize();
}
