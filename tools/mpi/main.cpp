#include <cli/program.hpp>
#include <mpi/commands.hpp>

#include <mpi.h>

int main(int argc, char** argv) {
    using namespace muster::cli;
    int support = 0;
    int rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &support);
    const bool stages = argc > 2 && std::string_view(argv[1]) == "array" && std::string_view(argv[2]) == "stage";
    MPI_Comm_rank(stages ? job_staging().communicator() : MPI_COMM_WORLD, &rank);
    const Program program{.name = "muster-mpi",
                          .summary = "Merge the per-rank files of a parallel job, on many processes",
                          .examples =
                              "muster-mpi array merge dumps/ -o run.mar\n"
                              "muster-mpi trace merge logs/ -o run.mtr",
                          .commands = {mpi_array_merge, mpi_array_stage, mpi_trace_merge},
                          .is_silent = rank != 0};
    const Exit status = run_program(program, {argv + 1, argv + argc});
    // The writers would wait for room until their timeout.
    if (stages && status != Exit::done && rank == 0 && job_staging().has_partners()) {
        MPI_Abort(MPI_COMM_WORLD, static_cast<int>(status));
    }
    // Open MPI's launcher may crash or hang if one process aborts while another finalises.
    if (stages) {
        MPI_Barrier(job_staging().communicator());
    }
    MPI_Finalize();
    return static_cast<int>(status);
}
