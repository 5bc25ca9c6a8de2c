/* A ring of ranks with two faults to find. Rank 2 has more to remesh than the others. And with the argument "adapt",
 * rank 1 leaves out one sum, so that the job hangs. It knows nothing of muster, and sleeps where a solver would
 * compute.
 *
 * Usage: mpirun -n 4 mesh [adapt]
 */

#include <mpi.h>

#include <string.h>
#include <unistd.h>

static int rank;
static int ranks;

static void work(int milliseconds) { usleep(1000 * milliseconds); }

static void solve(double* edge) {
    work(30);
    MPI_Sendrecv_replace(edge, 1, MPI_DOUBLE, (rank + 1) % ranks, 0, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
}

static void remesh(int* cells) {
    work(rank == 2 ? 90 : 10);
    MPI_Allreduce(MPI_IN_PLACE, cells, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int adapts = argc > 1 && strcmp(argv[1], "adapt") == 0;
    double edge = rank;
    int cells = 1000;
    for (int step = 0; step < 8; ++step) {
        solve(&edge);
        const int has_changed = !(adapts && rank == 1 && step == 2);
        if (has_changed) {
            remesh(&cells);
        }
    }
    return MPI_Finalize();
}
