#pragma once

#include <muster/trace/analysis/waits/history.hpp>

#include <map>

namespace muster::trace::waits {

/// No event tells that a thread is started or joined. But if the whole life of one lies in a single stretch of its
/// rank's first thread, that is taken to have started it; and if the stretch ends just after, to have waited for it.
class Joins {
public:
    explicit Joins(const History& history);

    /// For each rank, the first thread that communicates.
    [[nodiscard]] const std::map<Rank, LineId>& first_threads() const { return first_threads_; }
    [[nodiscard]] std::optional<LineId> starter_of(LineId id) const { return starters_[id]; }
    /// The last thread that `id` has waited for, of those that end by this time.
    [[nodiscard]] std::optional<LineId> last_joined(LineId id, Time time) const;

private:
    std::map<Rank, LineId> first_threads_;
    std::vector<std::optional<LineId>> starters_;
    /// By who has waited, and until when. Their lives do not overlap.
    std::map<std::pair<LineId, Time>, LineId> joined_;
};

}  // namespace muster::trace::waits
