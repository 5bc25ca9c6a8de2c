#include <cli/options/geometry.hpp>
#include <cli/options/layout.hpp>
#include <cli/options/reduction.hpp>
#include <cli/options/rounding.hpp>
#include <mpi/commands.hpp>
#include <mpi/job_options.hpp>

namespace muster::cli {
namespace {

Exit run_array_reduce(Invocation& call) {
    ArrayInput input(call, ArrayInput::Values::looked_at);
    const ReductionOptions reduction(call);
    JobOptions job(call);
    const LayoutOptions layout(call);
    const GeometryOptions geometry(call);
    const RoundingOptions rounding(call);
    mpi::Writing writing = mpi::Writing::independent;
    add_writing_option(call, writing);
    call.parse();
    input.want_steps();
    input.expect_axes();

    if (job.verifying().removes_inputs()) {
        throw Error(Fault::usage, "--remove-inputs does not go with a reduction, which never holds all of its inputs");
    }
    if (reduction.prints(job.output(), job.verifying().is_wanted() || rounding.is_given())) {
        int rank = 0;
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        if (rank == 0) {
            call.context().note("many processes cannot print a table together, so one does it all");
            reduction.print(input, job.output());
        }
        return Exit::done;
    }
    const formats::Format& format = job.output().format(formats::Half::array);
    const mpi::ArrayMerge merge{.inputs = input.options().arguments(),
                                .options = input.open_options(job.output().path()),
                                .request = rounding.added_to(input.request(), format),
                                .layout = geometry.added_to(layout.layout(), format),
                                .writing = writing};
    job.run(formats::Half::array, [&](const mpi::Output& output) {
        return mpi::merge_arrays(MPI_COMM_WORLD, call.context(), merge, output, reduction.reduction_for(format));
    });
    return Exit::done;
}

}  // namespace

const Command mpi_array_reduce{.name = "array reduce",
                               .summary = "Means, sums, extremes and deviations, on many processes",
                               .examples = "mpirun -n 64 muster-mpi array reduce ocean.nc.* --mean time -o mean.nc",
                               .run = run_array_reduce};

}  // namespace muster::cli
