/* Calls that MPI 4 added, on two ranks. With an argument, it has only a session. */
#include <mpi.h>

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
static char data[200];

static void meet_in_session(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm all;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
    MPI_Barrier(all);
    MPI_Group_free(&group);
    MPI_Comm_free(&all);
    MPI_Session_finalize(&session);
}

#if MPI_VERSION >= 4
static void count_large(int rank) {
    MPI_File file;
    MPI_Datatype scattered;
    if (rank == 0) {
        MPI_Send_c(data, 1, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        MPI_Send(data, 2, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(data, 9, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Recv_c(data, 9, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    const MPI_Count counts[2] = {3, 5};
    const MPI_Aint places[2] = {0, 3};
    MPI_Allgatherv_c(data, counts[rank], MPI_BYTE, data + 100, counts, places, MPI_BYTE, MPI_COMM_WORLD);
    /* Within this write, the library sends messages of its own. */
    MPI_Type_vector(10, 5, 10, MPI_BYTE, &scattered);
    MPI_Type_commit(&scattered);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, (MPI_Offset)5 * rank, MPI_BYTE, scattered, "native", MPI_INFO_NULL);
    MPI_File_write_all_c(file, data, 50, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Type_free(&scattered);
}
#endif

int main(int argc, char** argv) {
    int rank = 0;
    MPI_Request request;
    if (argc > 1) {
        meet_in_session();
        return 0;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#if MPI_VERSION >= 4
    count_large(rank);
#endif
    MPI_Isendrecv(data, 3, MPI_BYTE, 1 - rank, 1, data + 100, 9, MPI_BYTE, 1 - rank, 1, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Bcast_init(data, 7, MPI_BYTE, 1, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; ++round) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
    return MPI_Finalize();
}
#else
int main(void) { return 77; }
#endif
