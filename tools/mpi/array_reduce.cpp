#include <cli/options/reduction.hpp>
#include <mpi/array_job.hpp>
#include <mpi/commands.hpp>

namespace muster::cli {
namespace {

Exit run_array_reduce(Invocation& call) {
    ArrayInput input(call, ArrayInput::Values::looked_at);
    const ReductionOptions reduction(call);
    ArrayJob job(call);
    call.parse();
    input.want_steps();
    input.expect_axes();

    const JobOptions& options = job.options();
    if (options.verifying().removes_inputs()) {
        throw Error(Fault::usage, "--remove-inputs does not go with a reduction, which never holds all of its inputs");
    }
    if (reduction.prints(options.output(), options.verifying().is_wanted() || job.is_rounding())) {
        int rank = 0;
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        if (rank == 0) {
            call.context().note("many processes cannot print a table together, so one does it all");
            reduction.print(input, options.output());
        }
        return Exit::done;
    }
    job.run(input, input.request(), reduction.reduction_for(job.format()));
    return Exit::done;
}

}  // namespace

const Command mpi_array_reduce{.name = "array reduce",
                               .summary = "Means, sums, extremes and deviations, on many processes",
                               .examples = "mpirun -n 64 muster-mpi array reduce ocean.nc.* --mean time -o mean.nc",
                               .run = run_array_reduce};

}  // namespace muster::cli
