#include <mpi/array_job.hpp>
#include <mpi/commands.hpp>

namespace muster::cli {
namespace {

Exit run_array_merge(Invocation& call) {
    const ArrayInput input(call);
    ArrayJob job(call);
    call.parse();

    job.run(input, input.request_for(job.format()));
    return Exit::done;
}

}  // namespace

const Command mpi_array_merge{.name = "array merge",
                              .alias = "array convert",
                              .summary = "Join per-rank arrays into one file, on many processes",
                              .examples = "mpirun -n 64 muster-mpi array merge dumps/ -o run.mar",
                              .run = run_array_merge};

}  // namespace muster::cli
