/* On four ranks: each collective that moves data, with buffers of its own and then in place. */
#include <mpi.h>

#define WORLD MPI_COMM_WORLD
#define BLOCK MPI_INT64_T
enum { root = 1 };
static int rank;
static long long out[64];
static long long in[64];

static void each_kind(int is_in_place) {
    const int counts[4] = {1, 2, 3, 4};
    const int ones[4] = {1, 1, 1, 1};
    const int places[4] = {0, 8, 16, 24};
    const MPI_Datatype types[4] = {BLOCK, BLOCK, BLOCK, BLOCK};
    const void* from = is_in_place ? MPI_IN_PLACE : out;
    void* own = is_in_place && rank == root ? MPI_IN_PLACE : out;
    MPI_Gather(own, 1, BLOCK, in, 1, BLOCK, root, WORLD);
    MPI_Gatherv(own, rank + 1, BLOCK, in, counts, places, BLOCK, root, WORLD);
    MPI_Reduce(own, in, 1, BLOCK, MPI_MAX, root, WORLD);
    MPI_Scatter(in, 1, BLOCK, own, 1, BLOCK, root, WORLD);
    MPI_Scatterv(in, counts, places, BLOCK, own, rank + 1, BLOCK, root, WORLD);
    MPI_Allgather(from, 1, BLOCK, in, 1, BLOCK, WORLD);
    MPI_Allgatherv(from, rank + 1, BLOCK, in, counts, places, BLOCK, WORLD);
    MPI_Alltoall(from, 1, BLOCK, in, 1, BLOCK, WORLD);
    MPI_Alltoallv(from, ones, places, BLOCK, in, ones, places, BLOCK, WORLD);
    MPI_Alltoallw(from, ones, places, types, in, ones, places, types, WORLD);
    MPI_Allreduce(from, in, 1, BLOCK, MPI_MAX, WORLD);
    MPI_Reduce_scatter(from, in, counts, BLOCK, MPI_MAX, WORLD);
    MPI_Reduce_scatter_block(from, in, 1, BLOCK, MPI_MAX, WORLD);
    MPI_Scan(from, in, 1, BLOCK, MPI_MAX, WORLD);
    MPI_Exscan(from, in, 1, BLOCK, MPI_MAX, WORLD);
}

/* Rank 0 is one group, and the others are the other. */
static void between_groups(void) {
    MPI_Comm side;
    MPI_Comm both;
    MPI_Comm_split(WORLD, rank == 0, rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 0, &both);
    MPI_Bcast(in, 1, BLOCK, rank == 0 ? MPI_ROOT : 0, both);
    MPI_Gather(out, 1, BLOCK, in, 1, BLOCK, rank == 0 ? 0 : (rank == root ? MPI_ROOT : MPI_PROC_NULL), both);
    MPI_Comm_free(&both);
    MPI_Comm_free(&side);
}

int main(int argc, char** argv) {
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    each_kind(0);
    each_kind(1);
    between_groups();
    MPI_Ibcast(in, 1, BLOCK, root, WORLD, &request);
    MPI_Barrier(WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
