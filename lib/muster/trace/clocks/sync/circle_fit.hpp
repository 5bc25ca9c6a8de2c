#pragma once

#include <muster/trace/clocks/shift_plan.hpp>
#include <muster/trace/clocks/sync/bounds.hpp>

#include <cmath>

namespace muster::trace::sync {

/// Between two quartz clocks.
constexpr double highest_usual_drift = 2e-4;

/// Where drifts were fitted, a bound says little of times far from it. What holds in the first and the last third of
/// the sender's span holds three times as loosely at its ends.
class SlackByThirds {
public:
    /// `share` is where the bound lies in that span.
    void add(double share, double slack) {
        double& third = least_.at(share < 1.0 / 3 ? 0 : share < 2.0 / 3 ? 1 : 2);
        third = std::min(third, std::abs(slack));
    }
    /// How far the link lets its clocks move at any time of a span of this length.
    [[nodiscard]] double doubt(double length) const {
        return std::min(3 * std::max(least_[0], least_[2]),
                        std::ranges::min(least_) + 2 * highest_usual_drift * length);
    }

private:
    std::array<double, 3> least_{HUGE_VAL, HUGE_VAL, HUGE_VAL};
};

/// Ranks whose links lead from each to every other.
struct Circle {
    /// Ascending.
    std::vector<Rank> ranks;
    std::vector<const Link*> links;
    /// For each rank, the share of its links whose bounds are broken, those to other circles too.
    std::vector<double> suspicion;
    bool has_reference = false;
};

/// Fits their clocks. The reference stays still, or else the least suspect. So does any other that can, and no clock
/// drifts if constants will do. Says whether all bounds then hold.
bool fit_circle(const Circle& circle, const std::map<Rank, Extent>& spans, ShiftPlan& plan);

}  // namespace muster::trace::sync
