#pragma once

#include <muster/trace/clocks/sync/bounds.hpp>
#include <muster/trace/clocks/sync/sync.hpp>

namespace muster::trace::sync {

struct Fit {
    ShiftPlan plan;
    /// One for each of the ranks. Their offsets and drifts are not set.
    std::vector<ClockEstimate> clocks;
    bool meets_all_bounds = true;
};

/// `ranks` ascend. The first that has events is the reference.
[[nodiscard]] Fit fit_clocks(std::span<const Rank> ranks, Bounds& bounds);

}  // namespace muster::trace::sync
