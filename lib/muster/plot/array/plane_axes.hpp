#pragma once

#include <muster/plot/array/plane.hpp>
#include <muster/plot/figure.hpp>

namespace muster::plot {

struct PlaneAxis {
    /// Its ticks count from the left, or from the bottom.
    Axis axis;
    /// The first cell lies at the far end.
    bool is_reversed = false;
};

/// By the axis's own coordinate if that only rises or only falls, and otherwise by index or step. Values rise to the
/// right and upward, but depths downward.
[[nodiscard]] PlaneAxis axis_along(const Plane& plane, const Direction& direction, int ticks, bool is_upright);

/// Its name, and its units if it has any.
[[nodiscard]] std::string label_of(const array::Variable& variable);

}  // namespace muster::plot
