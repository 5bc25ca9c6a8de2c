#include <cli/options/trace_input.hpp>
#include <mpi/commands.hpp>
#include <mpi/job_options.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::cli {
namespace {

Exit run_trace_merge(Invocation& call) {
    using Plan = mpi::TraceMerge::Plan;
    const TraceInput input(call);
    mpi::TraceMerge merge;
    bool is_partial = false;
    add_partial_option(call, is_partial);
    call.flag("--local", merge.local, "Each node's processes take the files that they see there");
    JobOptions job(call);
    call.group("Plan");
    call.option("--plan", "tree|slices", "Merge up a tree (default), or let every process write its times",
                [&](const std::string& text) {
                    merge.plan = parse_choice(text, "--plan", {"tree", "slices"}) == 0 ? Plan::tree : Plan::slices;
                });
    call.option("--fan-in", "K", "Children of each process in the tree (default 4)", [&](const std::string& text) {
        merge.fan_in = static_cast<unsigned>(parse_integer(text, "--fan-in", 1, INT32_MAX));
    });
    call.parse();

    merge.inputs = input.options().arguments();
    merge.options = input.open_options();
    merge.options.needs_all_ranks = !is_partial;
    job.run(formats::Half::trace, [&](const mpi::Output& output) {
        return mpi::merge_traces(MPI_COMM_WORLD, call.context(), merge, output);
    });
    return Exit::done;
}

}  // namespace

const Command mpi_trace_merge{.name = "trace merge",
                              .alias = "trace convert",
                              .summary = "Merge event logs into one trace, on many processes",
                              .examples =
                                  "mpirun -n 64 muster-mpi trace merge logs/ --plan slices -o run.mtr\n"
                                  "srun --ntasks-per-node 1 muster-mpi trace merge --local $TMPDIR/logs -o run.mtr",
                              .run = run_trace_merge};

}  // namespace muster::cli
