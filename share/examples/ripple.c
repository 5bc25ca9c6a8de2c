/* Ripples on a pond, of which each rank has some rows. The field goes to dump.RANK.mar, or to the stagers if any run
 * beside it.
 *
 * Usage: mpirun -n 4 ripple [: -n 1 muster-mpi array stage -o run.mar]
 */

#include <muster_mpi.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 240, STEPS = 10 };

static void check(muster_status status) {
    if (status != MUSTER_OK) {
        fprintf(stderr, "ripple: %s\n", muster_message());
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
}

static void compute(double* height, const int64_t* origin, const int64_t* shape, double time) {
    for (int64_t y = 0; y < shape[0]; ++y) {
        for (int64_t x = 0; x < shape[1]; ++x) {
            const double radius = hypot((double)(origin[0] + y - 100), (double)(origin[1] + x - 140));
            height[y * shape[1] + x] = cos(radius / 4 - time) * exp(-radius / (10 + 20 * time));
        }
    }
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    muster_staging* staging;
    MPI_Comm job;
    int is_staged, rank, ranks;
    check(muster_staging_open(&staging, MUSTER_WRITER, MPI_COMM_WORLD));
    check(muster_staging_communicator(staging, &job));
    check(muster_staging_has_partners(staging, &is_staged));
    MPI_Comm_rank(job, &rank);
    MPI_Comm_size(job, &ranks);

    char path[32];
    snprintf(path, sizeof path, "dump.%d.mar", rank);
    muster_writer* dump;
    check(is_staged ? muster_staging_writer(staging, &dump, NULL)
                    : muster_writer_open(&dump, path, &(muster_writer_options){rank, ranks}));

    const int64_t whole[] = {SIDE, SIDE};
    const char* const axes[] = {"y", "x"};
    check(muster_define(dump, &(muster_variable){"height", MUSTER_FLOAT64, 2, whole, .axis_names = axes}));
    check(muster_define(dump, &(muster_variable){"time", MUSTER_FLOAT64}));

    const int64_t origin[] = {SIDE * rank / ranks, 0};
    const int64_t shape[] = {SIDE * (rank + 1) / ranks - origin[0], SIDE};
    const size_t bytes = shape[0] * shape[1] * sizeof(double);
    double* const height = malloc(bytes);
    for (int step = 0; step < STEPS; ++step) {
        const double time = 0.5 * step;
        compute(height, origin, shape, time);
        check(muster_begin_step(dump, step));
        check(muster_put(dump, "height", 2, origin, shape, NULL, MUSTER_FLOAT64, height, bytes));
        check(muster_put_scalar(dump, "time", MUSTER_FLOAT64, &time));
        check(muster_end_step(dump));
    }
    free(height);

    check(muster_writer_close(&dump));
    check(muster_staging_close(&staging));
    return MPI_Finalize();
}
