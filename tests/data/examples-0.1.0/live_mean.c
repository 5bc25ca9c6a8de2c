/* Prints the mean of a float64 variable at each step, while the job that writes it runs. The ranks share its rows.
 *
 * Usage: live-mean T dump.0.mar dump.1.mar      follows growing files
 *        mpirun -n 4 heat : -n 2 live-mean T    gets the steps over MPI
 */

#include <muster_mpi.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void stop(const char* message) {
    fprintf(stderr, "live-mean: %s\n", message);
    MPI_Abort(MPI_COMM_WORLD, 2);
    exit(2);
}

static void check(muster_status status) {
    if (status != MUSTER_OK) {
        stop(muster_message());
    }
}

static void print_mean(muster_reader* reader, const char* name, MPI_Comm readers) {
    int rank, ranks;
    MPI_Comm_rank(readers, &rank);
    MPI_Comm_size(readers, &ranks);

    muster_variable variable;
    check(muster_inquire(reader, name, &variable));
    if (variable.shape == NULL || variable.axes == 0) {
        stop("the variable is no global array in this step");
    }
    int64_t origin[MUSTER_MAX_AXES] = {variable.shape[0] * rank / ranks};
    int64_t shape[MUSTER_MAX_AXES] = {variable.shape[0] * (rank + 1) / ranks - origin[0]};
    size_t count = shape[0];
    for (int axis = 1; axis < variable.axes; ++axis) {
        shape[axis] = variable.shape[axis];
        count *= shape[axis];
    }
    double* values = calloc(count, sizeof *values);
    check(muster_read(reader, name, variable.axes, origin, shape, MUSTER_FLOAT64, values, count * sizeof *values));

    double sum_and_count[2] = {0, (double)count};
    for (size_t i = 0; i < count; ++i) {
        sum_and_count[0] += values[i];
    }
    free(values);

    int64_t step;
    check(muster_step(reader, &step));
    MPI_Allreduce(MPI_IN_PLACE, sum_and_count, 2, MPI_DOUBLE, MPI_SUM, readers);

    if (rank == 0) {
        printf("%" PRId64 "\t%.15g\n", step, sum_and_count[0] / sum_and_count[1]);
        fflush(stdout);
    }
}

int main(int argc, char** argv) {
    int threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threading);
    if (argc < 2) {
        stop("usage: live-mean VARIABLE [FILE...]");
    }
    muster_staging* staging;
    MPI_Comm readers;
    check(muster_staging_open(&staging, MUSTER_READER, MPI_COMM_WORLD));
    check(muster_staging_communicator(staging, &readers));

    muster_reader* reader;
    check(argc > 2 ? muster_reader_open(&reader, (const char* const*)argv + 2, argc - 2)
                   : muster_staging_reader(staging, &reader, NULL));
    muster_answer answer;
    while (check(muster_wait(reader, 600, &answer)), answer == MUSTER_READY) {
        print_mean(reader, argv[1], readers);
    }
    if (answer != MUSTER_ENDED) {
        const char* holdup;
        check(muster_holdup(reader, &holdup));
        stop(holdup);
    }
    check(muster_reader_close(&reader));
    check(muster_staging_close(&staging));
    MPI_Finalize();
}
