#include <commands/trace/commands.hpp>

#include <cli/options/output.hpp>
#include <cli/options/trace_input.hpp>
#include <cli/options/verify.hpp>

#include <muster/operations/trace_merge.hpp>

namespace muster::cli {
namespace {

Exit run_trace_merge(Invocation& call) {
    const TraceInput input(call);
    operations::TraceMerge merge;
    bool is_partial = false;
    add_partial_option(call, is_partial);
    call.repeated("--rank", "RANKS", "Only these ranks: 0-3,8", merge.ranks);
    const DataOutput output(call);
    const VerifyOptions verify(call);
    call.parse();

    merge.inputs = input.options().arguments();
    merge.options = input.open_options();
    merge.options.needs_all_ranks = !is_partial && merge.ranks.empty();
    operations::merge_traces(call.context(), merge, verify.applied_to(output, formats::Half::trace));
    return Exit::done;
}

}  // namespace

const Command trace_merge{.name = "trace merge",
                          .alias = "trace convert",
                          .summary = "Merge event logs into one trace, ordered by time",
                          .examples =
                              "muster trace merge log.*.mtr -o run.mtr\n"
                              "muster trace merge logs/ --expect 8 -o run.mtr\n"
                              "muster trace merge clog2_*_taskID=* | muster trace cat - | head",
                          .run = run_trace_merge};

}  // namespace muster::cli
