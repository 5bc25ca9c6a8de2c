/* On four ranks: collectives, a message on each kind of communicator, MPI-IO, and states of its own. */
#include <muster/record/annotate.h>

#include <mpi.h>

#define WORLD MPI_COMM_WORLD
static int rank;
static int from[64];
static int to[64];

static void collectives(void) {
    const int counts[4] = {1, 2, 3, 4};
    const int places[4] = {0, 4, 8, 12};
    const int own[4] = {rank + 1, rank + 1, rank + 1, rank + 1};
    MPI_Request requests[2];
    MPI_Bcast(from, 3, MPI_INT, 2, WORLD);
    if (rank == 1) {
        MPI_Gatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, to, counts, places, MPI_INT, 1, WORLD);
    } else {
        MPI_Gatherv(from, rank + 1, MPI_INT, NULL, NULL, NULL, MPI_DATATYPE_NULL, 1, WORLD);
    }
    MPI_Scatter(from, 2, MPI_INT, to, 2, MPI_INT, 3, WORLD);
    MPI_Alltoallv(from, counts, places, MPI_INT, to, own, places, MPI_INT, WORLD);
    MPI_Iallreduce(from, to, 5, MPI_INT, MPI_SUM, WORLD, &requests[0]);
    MPI_Ibarrier(WORLD, &requests[1]);
    MPI_Wait(&requests[rank % 2], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1 - rank % 2], MPI_STATUS_IGNORE);
}

/* To the next rank; or on an intercommunicator, to the same place in the other group. */
static void exchange_and_free(MPI_Comm* communicator, int tag) {
    int own = 0;
    int size = 0;
    int is_inter = 0;
    if (*communicator == MPI_COMM_NULL) {
        return;
    }
    MPI_Comm_rank(*communicator, &own);
    MPI_Comm_size(*communicator, &size);
    MPI_Comm_test_inter(*communicator, &is_inter);
    MPI_Sendrecv(from, 1, MPI_INT, is_inter ? own : (own + 1) % size, tag, to, 1, MPI_INT, MPI_ANY_SOURCE, tag,
                 *communicator, MPI_STATUS_IGNORE);
    MPI_Comm_free(communicator);
}

static void communicators(void) {
    const int sizes[2] = {2, 2};
    const int periodic[2] = {1, 1};
    const int kept[2] = {0, 1};
    const int chosen[2] = {3, 1};
    MPI_Comm made[10];
    MPI_Group world;
    MPI_Group pair;
    MPI_Request request;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 2, chosen, &pair);
    made[0] = MPI_COMM_NULL;
    if (rank % 2 == 1) {
        MPI_Comm_create_group(WORLD, pair, 0, &made[0]);
    }
    MPI_Comm_create(WORLD, pair, &made[1]);
    MPI_Comm_split(WORLD, rank % 2, -rank, &made[2]);
    MPI_Intercomm_create(made[2], 0, WORLD, rank % 2 ? 2 : 3, 0, &made[3]);
    MPI_Comm_dup(made[3], &made[4]);
    MPI_Intercomm_merge(made[3], rank % 2, &made[5]);
    MPI_Cart_create(WORLD, 2, sizes, periodic, 0, &made[6]);
    MPI_Cart_sub(made[6], kept, &made[7]);
    MPI_Comm_idup(WORLD, &made[8], &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_dup(MPI_COMM_SELF, &made[9]);
    MPI_Reduce(from, to, 2, MPI_INT, MPI_SUM, rank == 2 ? MPI_ROOT : (rank == 0 ? MPI_PROC_NULL : 0), made[3]);
    MPI_Neighbor_alltoall(from, 1, MPI_INT, to, 1, MPI_INT, made[6]);
    for (int at = 0; at < 10; ++at) {
        exchange_and_free(&made[at], at);
    }
}

static void files(void) {
    MPI_File file;
    MPI_Request request;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank * 40, from, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_read_at(file, 152, to, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, 0, to, 3, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char** argv) {
    muster_record_enter("too early");
    MPI_Init(&argc, &argv);
    muster_record_leave();
    MPI_Comm_rank(WORLD, &rank);
    muster_record_enter("all");
    muster_record_enter("collectives");
    collectives();
    muster_record_leave();
    muster_record_counter("residual", rank + 0.5);
    communicators();
    files();
    return MPI_Finalize();
}
