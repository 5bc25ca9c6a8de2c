/* Staging, and merging logs, from C99 or C++. See muster(3). */
#ifndef MUSTER_MPI_H
#define MUSTER_MPI_H

#include <muster.h>

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct muster_staging muster_staging;

enum { MUSTER_WRITER, MUSTER_READER };

typedef struct {
    /* What each writer may have on its way before it has to wait. Defaults: 256 MiB, and 2. */
    uint64_t bytes;
    uint64_t steps;
    /* How long a writer waits for room, and a reader for another reader. Default: without limit. */
    double seconds;
} muster_queue_limits;

/* Every process of `job` calls this, in whichever program, as MUSTER_WRITER or MUSTER_READER. */
muster_status muster_staging_open(muster_staging** staging, int role, MPI_Comm job);
/* The processes of this role, to use in the place of `job`. Valid until the staging is closed. */
muster_status muster_staging_communicator(muster_staging* staging, MPI_Comm* communicator);
/* Whether there are processes of the other role. */
muster_status muster_staging_has_partners(muster_staging* staging, int* has_partners);
/* Once on every writer. Of `options`, which may be NULL, only the attributes apply.
 * Once the readers have stopped, this or any call of the writer gives MUSTER_ERROR_IO, and the job can go on. */
muster_status muster_staging_writer(muster_staging* staging, muster_writer** writer,
                                    const muster_writer_options* options);
/* Once on every reader. They all make the same calls of muster_wait and muster_release. `limits` may be NULL. */
muster_status muster_staging_reader(muster_staging* staging, muster_reader** reader, const muster_queue_limits* limits);
/* Close it, and what was opened with it, before MPI_Finalize. */
muster_status muster_staging_close(muster_staging** staging);

/* On every rank: records how far its muster_now is from that of rank 0. */
muster_status muster_measure_clock(MPI_Comm communicator, muster_log* log);
/* On every rank: finishes the logs, and merges them into one file. Each log must still be closed, to free it. */
muster_status muster_merge_logs(MPI_Comm communicator, muster_log* log, const char* path, int overwrite);

/* The same, with Fortran's handles. */
muster_status muster_staging_open_f(muster_staging** staging, int role, MPI_Fint job);
muster_status muster_staging_communicator_f(muster_staging* staging, MPI_Fint* communicator);
muster_status muster_measure_clock_f(MPI_Fint communicator, muster_log* log);
muster_status muster_merge_logs_f(MPI_Fint communicator, muster_log* log, const char* path, int overwrite);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
