#pragma once

#include <muster/trace/source.hpp>

#include <memory>
#include <string>
#include <vector>

namespace muster::trace {

/// Any number of inputs, seen as one trace in the total order. `formats::open_trace` makes one from files.
/// It must outlive the streams that it makes.
class MUSTER_API Trace {
public:
    /// `survey` adds the parts. Throws if two of them hold the same location over the same time.
    Trace(const Context& context, const std::function<void(const AddPart&)>& survey);
    Trace(Trace&&) noexcept;
    Trace& operator=(Trace&&) noexcept;
    ~Trace();

    [[nodiscard]] const Context& context() const { return *context_; }
    /// Names are sorted by text, communicators by key, and locations by rank and thread.
    [[nodiscard]] const Definitions& definitions() const { return definitions_; }
    /// Missing only for a pipe that is read as it comes, which can be read once.
    [[nodiscard]] const std::optional<Summary>& summary() const { return summary_; }
    /// 0 if unknown.
    [[nodiscard]] std::uint64_t event_count() const { return summary_ ? summary_->total().events : 0; }
    /// The inputs' formats, joined with "+".
    [[nodiscard]] const std::string& format() const { return format_; }

    /// What the inputs hold besides these definitions and events.
    [[nodiscard]] const Accounts& accounts() const { return accounts_; }

    /// Whether `read` finds any window without reading all that comes before it.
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

    /// All the events of `window`, and perhaps others.
    [[nodiscard]] StreamPointer read(const Window& window = {}) const;

private:
    struct Member;
    void order_members();

    const Context* context_;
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

}  // namespace muster::trace
