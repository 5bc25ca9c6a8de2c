#include <cli/options/array_input.hpp>
#include <cli/options/geometry.hpp>
#include <cli/options/layout.hpp>
#include <cli/options/rounding.hpp>
#include <mpi/commands.hpp>
#include <mpi/job_options.hpp>

namespace muster::cli {
namespace {

Exit run_array_merge(Invocation& call) {
    const ArrayInput input(call);
    JobOptions job(call);
    const LayoutOptions layout(call);
    const GeometryOptions geometry(call);
    const RoundingOptions rounding(call);
    mpi::Writing writing = mpi::Writing::independent;
    add_writing_option(call, writing);
    call.parse();

    const formats::Format& format = job.output().format(formats::Half::array);
    const mpi::ArrayMerge merge{.inputs = input.options().arguments(),
                                .options = input.open_options(job.output().path()),
                                .request = rounding.added_to(input.request_for(format), format),
                                .layout = geometry.added_to(layout.layout(), format),
                                .writing = writing};
    job.run(formats::Half::array, [&](const mpi::Output& output) {
        return mpi::merge_arrays(MPI_COMM_WORLD, call.context(), merge, output);
    });
    return Exit::done;
}

}  // namespace

const Command mpi_array_merge{.name = "array merge",
                              .alias = "array convert",
                              .summary = "Join per-rank arrays into one file, on many processes",
                              .examples = "mpirun -n 64 muster-mpi array merge dumps/ -o run.mar",
                              .run = run_array_merge};

}  // namespace muster::cli
