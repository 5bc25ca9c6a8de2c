#pragma once

#include <muster/plot/array/plane.hpp>
#include <muster/plot/canvas.hpp>

namespace muster::plot {

struct PlaneAxis {
    /// Its ticks count from the left, or from the bottom.
    Axis axis;
    /// The first cell lies at the far end.
    bool is_reversed = false;
};

/// By the axis's own coordinate if that only rises or only falls, by date, or else by index or step. Values rise to the
/// right and upward, but depths downward.
[[nodiscard]] PlaneAxis axis_along(const Plane& plane, const Direction& direction, const Canvas& canvas,
                                   bool is_upright);

/// Where the plane lies along an axis of which it has one cell: by the coordinate, or else by index.
[[nodiscard]] std::string place_along(const Plane& plane, std::size_t axis);

/// Its name, and its units if it has any.
[[nodiscard]] std::string label_of(const array::Variable& variable);

}  // namespace muster::plot
