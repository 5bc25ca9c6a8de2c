#pragma once

#include <muster/trace/event.hpp>

#include <vector>

namespace muster::trace {

/// A choice of ranks.
class MUSTER_API RankSet {
public:
    /// Both ends included.
    struct Interval {
        Rank first;
        Rank last;
    };

    /// Every rank.
    RankSet() = default;
    /// In any order, and they may overlap.
    explicit RankSet(std::vector<Interval> intervals);
    [[nodiscard]] static RankSet only(Rank rank) { return RankSet({{.first = rank, .last = rank}}); }

    [[nodiscard]] bool is_all() const { return all_; }
    [[nodiscard]] bool contains(Rank rank) const;
    /// Ascending and apart. Empty for every rank.
    [[nodiscard]] const std::vector<Interval>& intervals() const { return intervals_; }

private:
    bool all_ = true;
    std::vector<Interval> intervals_;
};

}  // namespace muster::trace
