#pragma once

#include <muster/formats/trace_files.hpp>
#include <muster/mpi/group.hpp>
#include <muster/trace/merge/unifier.hpp>

namespace muster::mpi {

/// A trace whose inputs lie with many processes.
class SharedTrace {
public:
    /// Collective: surveys this process's `inputs`, checks all processes' as one set, and unifies their definitions.
    SharedTrace(Group& group, std::span<const Input> inputs, formats::TraceOpenOptions options);

    /// Of the whole trace.
    [[nodiscard]] const trace::Definitions& definitions() const { return definitions_; }
    /// Of the whole trace, on the root.
    [[nodiscard]] const trace::Summary& summary() const { return summary_; }
    [[nodiscard]] const Accounts& own_accounts() const { return own_->parts().accounts(); }
    /// This process's events, with the whole trace's ids.
    [[nodiscard]] trace::StreamPointer read() const;

    /// Whether several processes have events of one rank, as they may of a restarted job.
    [[nodiscard]] bool splits_ranks() const { return splits_ranks_; }
    /// As `Trace::may_restart`. `read` leaves the runs joined.
    [[nodiscard]] bool may_restart() const { return may_restart_; }
    /// On the root: the sets of files that have ranks in common.
    [[nodiscard]] std::vector<std::vector<std::string>> related_files() const;
    /// On the root: throws if a rank's events cannot be put in order while several processes have them.
    void check_split_ranks() const;

private:
    struct Stretch {
        trace::Location location;
        trace::Extent extent;
        int process;
        std::size_t file;
        bool needs_numbering;
    };

    [[nodiscard]] Bytes survey(Group& group, std::span<const Input> inputs, formats::TraceOpenOptions options);
    void add_parts(int process, ByteView report, const trace::AddPart& add);

    std::optional<trace::Trace> own_;
    trace::Definitions definitions_;
    trace::Summary summary_;
    trace::IdMap ids_;
    bool splits_ranks_ = false;
    bool may_restart_ = false;
    std::vector<std::string> files_;
    /// By location and time.
    std::vector<Stretch> stretches_;
};

}  // namespace muster::mpi
