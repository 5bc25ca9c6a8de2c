#include <muster/mpi/conversion.hpp>

#include <muster/base/fail.hpp>
#include <muster/mpi/group_team.hpp>
#include <muster/mpi/inputs.hpp>
#include <muster/mpi/trace/slices.hpp>
#include <muster/mpi/trace/tree.hpp>
#include <muster/operations/verification.hpp>

namespace muster::mpi {
namespace {

// Why the slices plan cannot be used; empty if it can.
std::string_view obstacle_to_slices(const SharedTrace& trace, const formats::Format& format,
                                    const SharedOutput& output) {
    if (&format != formats::formats_of(formats::Half::trace).front() || output.temporary().empty()) {
        return "many processes can only write a native file";
    }
    if (trace.may_restart()) {
        return "one process must tell the runs of a restarted job apart";
    }
    return trace.splits_ranks() ? "several processes have files of one rank" : "";
}

class SharedConversion final : public operations::Conversion {
public:
    SharedConversion(GroupTeam& team, const TraceMerge& merge, const Output& output)
        : team_(&team), merge_(&merge), output_(&output) {}

    [[nodiscard]] std::span<const std::string> arguments() const override { return merge_->inputs; }

    [[nodiscard]] Accounts open(const Claim& claim) override {
        Group& group = team_->group();
        Dealer dealer(group, merge_->inputs, output_->path, merge_->local);
        std::vector<Input> own = dealer.deal();
        trace_ = std::make_unique<const SharedTrace>(group, own, merge_->options);
        if (trace_->splits_ranks() && !merge_->local) {
            own = dealer.deal(trace_->related_files());
            trace_ = std::make_unique<const SharedTrace>(group, own, merge_->options);
        }
        trace_->check_split_ranks();
        claim(own);
        return trace_->own_accounts();
    }

    void write() override {
        const std::string_view obstacle = obstacle_to_slices(*trace_, *output_->format, team_->output());
        if (merge_->plan == TraceMerge::Plan::slices && obstacle.empty()) {
            merge_by_slices(team_->group(), *trace_, team_->output());
            return;
        }
        if (merge_->plan == TraceMerge::Plan::slices) {
            team_->context().note(fmt::format("{}, so the plan is the tree", obstacle));
        }
        merge_into(formats::create_trace_sink);
    }

    void verify() override { merge_into(operations::create_trace_verifier); }

private:
    void merge_into(decltype(formats::create_trace_sink)* create) {
        merge_up_tree(team_->group(), *trace_, merge_->fan_in,
                      [&] { return create(team_->context(), *output_->format, trace_->definitions(), team_->file()); });
    }

    GroupTeam* team_;
    const TraceMerge* merge_;
    const Output* output_;
    std::unique_ptr<const SharedTrace> trace_;
};

}  // namespace

Traffic merge_traces(MPI_Comm communicator, const Context& context, const TraceMerge& merge, const Output& output) {
    operations::Audit audit(context);
    Group group(communicator, audit.context());
    group.together([&] {
        if (merge.fan_in == 0 || merge.fan_in > INT32_MAX) {
            fail(Fault::usage, "a tree cannot have a fan-in of {}", merge.fan_in);
        }
        GroupTeam team(group, merge.local);
        SharedConversion conversion(team, merge, output);
        operations::convert(team, audit, conversion, output);
    });
    return {.bytes_sent = group.bytes_sent};
}

Traffic merge_traces(MPI_Comm communicator, const Context& context, const TraceMerge& merge,
                     const Destination& destination, Afterwards afterwards) {
    return merge_traces(communicator, context, merge, output_for(formats::Half::trace, destination, afterwards));
}

}  // namespace muster::mpi
