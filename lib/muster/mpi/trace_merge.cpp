#include <muster/mpi/merge.hpp>

#include <muster/base/fail.hpp>
#include <muster/mpi/inputs.hpp>
#include <muster/mpi/slices.hpp>
#include <muster/mpi/tree.hpp>
#include <muster/operations/verification.hpp>

namespace muster::mpi {
namespace {

// Why the slices plan cannot be used; empty if it can.
std::string_view obstacle_to_slices(const SharedTrace& trace, const formats::Format& format,
                                    const SharedOutput& output) {
    if (format.name != "mtr" || output.temporary().empty()) {
        return "many processes can only write a native file";
    }
    if (trace.may_restart()) {
        return "one process must tell the runs of a restarted job apart";
    }
    return trace.splits_ranks() ? "several processes have files of one rank" : "";
}

}  // namespace

Traffic merge_traces(MPI_Comm communicator, const Context& context, const TraceMerge& merge, const Output& output) {
    Group group(communicator, context);
    group.together([&] {
        if (merge.fan_in == 0 || merge.fan_in > INT32_MAX) {
            fail(Fault::usage, "a tree cannot have a fan-in of {}", merge.fan_in);
        }
        Dealer dealer(group, merge.inputs, output.path, merge.local);
        std::vector<Input> own = dealer.deal();
        auto trace = std::make_unique<const SharedTrace>(group, own, merge.options);
        if (trace->splits_ranks() && !merge.local) {
            own = dealer.deal(trace->related_files());
            trace = std::make_unique<const SharedTrace>(group, own, merge.options);
        }
        trace->check_split_ranks();

        SharedOutput file(group, output.open);
        const std::string_view obstacle = obstacle_to_slices(*trace, *output.format, file);
        if (merge.plan == TraceMerge::Plan::slices && obstacle.empty()) {
            merge_by_slices(group, *trace, file);
        } else {
            if (merge.plan == TraceMerge::Plan::slices) {
                group.context().note(fmt::format("{}, so the plan is the tree", obstacle));
            }
            merge_up_tree(group, *trace, merge.fan_in, [&] {
                return formats::create_trace_sink(group.context(), *output.format, trace->definitions(), file.file());
            });
        }
        if (output.verifies) {
            merge_up_tree(group, *trace, merge.fan_in, [&] {
                return operations::create_trace_verifier(group.context(), *output.format, trace->definitions(),
                                                         file.file());
            });
            operations::require_unchanged(own);
        }
        file.commit();
        remove_if_wanted(group, output, own);
    });
    return {.bytes_sent = group.bytes_sent};
}

}  // namespace muster::mpi
