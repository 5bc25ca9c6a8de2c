#pragma once

#include <muster/trace/clocks/sync/solver.hpp>

namespace muster::trace::sync {

/// A fit in which all bounds hold, and what is known of its clocks.
struct Centre {
    /// One group for each link; and those that hold the tilts.
    std::span<const ConstraintGroup> groups;
    std::span<const Line> lines;
    /// The lines that would leave the clocks as they are.
    std::span<const Line> unmoved;
    /// Where two clocks cannot both be right, the more suspect one moves.
    std::span<const double> suspicion;
    /// It is unmoved already.
    std::size_t anchor = 0;
};

/// The centre moves every clock a little, or much where the bounds are loose. This leaves those that could be right
/// as they are, and fits the others between them.
[[nodiscard]] std::vector<Line> pin_right_clocks(const Centre& centre, std::vector<bool> could_be_right);

}  // namespace muster::trace::sync
