/* Another tool on MPI's profiling interface, as Darshan is. */
#include <mpi.h>
#include <stdio.h>

int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
    const int code = PMPI_Send(buf, count, datatype, dest, tag, comm);
    puts("seen");
    return code;
}
