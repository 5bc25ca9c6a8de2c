#pragma once

#include <muster/trace/source.hpp>

namespace muster::trace {

class NameQuota;

/// Adds the parts of a trace. It gets the trace's own copy of the context, to which they may keep pointers.
using SurveyParts = std::function<void(const Context&, const AddPart&)>;

/// What lies behind a `Trace`: its parts, with their definitions unified.
class MUSTER_API Parts {
public:
    /// Throws if two parts hold the same location over the same time.
    Parts(Context context, const SurveyParts& survey);
    Parts(const Parts&) = delete;
    Parts& operator=(const Parts&) = delete;
    ~Parts();

    [[nodiscard]] const Context& context() const { return context_; }
    [[nodiscard]] const Definitions& definitions() const { return definitions_; }
    [[nodiscard]] const std::optional<Summary>& summary() const { return summary_; }
    [[nodiscard]] const std::string& format() const { return format_; }

    /// What the inputs hold besides these definitions and events.
    [[nodiscard]] const Accounts& accounts() const { return accounts_; }

    [[nodiscard]] bool is_seekable() const { return is_seekable_ && !shares_locations_; }
    /// Whether an input is a kind of file that no sink writes.
    [[nodiscard]] bool is_read_only() const { return is_read_only_; }

    /// Whether several inputs hold one location, and may be runs of a restarted job that communicate.
    [[nodiscard]] bool may_restart() const { return may_restart_; }
    /// For a part of a trace, which cannot tell these: `read` then leaves out `number_in_order` or `separate_runs`.
    void leave_unnumbered() { needs_numbering_ = false; }
    void leave_runs_joined() { may_restart_ = false; }

    /// Throws unless there are `expected` ranks. Without that, notes which ranks are missing. If `needs_all`, and
    /// several native logs state a job that has more ranks, that is a loss.
    void check_ranks(std::optional<std::uint64_t> expected, bool needs_all = false) const;

    /// The parts must outlive the stream.
    [[nodiscard]] StreamPointer read(const Window& window = {}) const;

private:
    struct Member;
    void order_members();

    Context context_;
    std::unique_ptr<NameQuota> name_quota_;
    std::vector<Member> members_;
    Definitions definitions_;
    std::optional<Summary> summary_;
    std::string format_;
    Accounts accounts_;
    bool shares_locations_ = false;
    bool may_restart_ = false;
    bool is_seekable_ = true;
    bool needs_numbering_ = false;
    bool is_read_only_ = false;
};

[[nodiscard]] MUSTER_API Trace merge_parts(const Context& context, const SurveyParts& survey);

}  // namespace muster::trace
