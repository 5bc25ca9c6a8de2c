/* Stands in for an MPI that can cancel a send, as MPICH's ch3 does: one of 77 bytes never leaves. */
#include <dlfcn.h>
#include <mpi.h>

static MPI_Request pending;

static int query(void* state, MPI_Status* status) {
    (void)state;
    return MPI_Status_set_cancelled(status, 1);
}

static int release(void* state) {
    (void)state;
    return MPI_SUCCESS;
}

static int cancel(void* state, int is_complete) {
    (void)state;
    return is_complete ? MPI_SUCCESS : MPI_Grequest_complete(pending);
}

int PMPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request* request) {
    if (count == 77) {
        MPI_Grequest_start(query, release, cancel, NULL, &pending);
        *request = pending;
        return MPI_SUCCESS;
    }
    int (*real)(const void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request*) = NULL;
    *(void**)&real = dlsym(RTLD_NEXT, "PMPI_Isend");
    return real(buf, count, datatype, dest, tag, comm, request);
}

__attribute__((alias("PMPI_Isend"))) int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag,
                                                   MPI_Comm comm, MPI_Request* request);
