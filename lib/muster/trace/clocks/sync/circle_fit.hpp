#pragma once

#include <muster/trace/clocks/shift_plan.hpp>
#include <muster/trace/clocks/sync/bounds.hpp>

namespace muster::trace::sync {

/// Between two quartz clocks.
constexpr double highest_usual_drift = 2e-4;

/// Fits the clocks of ranks whose `links` lead from each to every other. `ranks` ascend, and the first stays still. So
/// does any that can, and no clock drifts if constants will do. Says whether all bounds then hold.
bool fit_circle(std::span<const Rank> ranks, std::span<const Link* const> links, const std::map<Rank, Extent>& spans,
                ShiftPlan& plan);

}  // namespace muster::trace::sync
