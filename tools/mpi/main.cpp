#include <cli/program.hpp>
#include <mpi/commands.hpp>

#include <mpi.h>

int main(int argc, char** argv) {
    using namespace muster::cli;
    int support = 0;
    int rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &support);
    // A mistyped command may have been meant to stage, and its writers would wait for it for ever.
    const std::string name = argc > 2 ? std::string(argv[1]) + " " + argv[2] : "";
    const bool stages = std::ranges::none_of(
        std::array{mpi_array_merge, mpi_array_reduce, mpi_trace_merge},
        [&](const Command& merge) { return !name.empty() && (name == merge.name || name == merge.alias); });
    MPI_Comm_rank(stages ? job_staging().communicator() : MPI_COMM_WORLD, &rank);
    const Program program{.name = "muster-mpi",
                          .summary = "Merge the per-rank files of a parallel job, on many processes",
                          .examples =
                              "muster-mpi array merge dumps/ -o run.mar\n"
                              "muster-mpi trace merge logs/ -o run.mtr",
                          .commands = {mpi_array_merge, mpi_array_reduce, mpi_array_stage, mpi_trace_merge},
                          .is_silent = rank != 0};
    const Exit status = run_program(program, {argv + 1, argv + argc});
    MPI_Finalize();
    if (stages && status != Exit::done) {
        job_staging().outlive_local_partners();
    }
    return static_cast<int>(status);
}
