#pragma once

#include <muster/plot/figure.hpp>

#include <span>

namespace muster::plot {

/// Where an axis has a value.
struct Knot {
    double at = 0;
    double value = 0;
};

/// Where the axis has this value. The knots are as for `round_ticks`.
[[nodiscard]] double place_of(std::span<const Knot> knots, long double value);

/// Without those that crowd the one before them, on an axis that has room for `most`. On an uneven axis, round values
/// may lie close together.
[[nodiscard]] std::vector<Tick> kept_apart(std::vector<Tick> ticks, int most);

/// Up to about `most` ticks at round values, no less than `least_step` apart. The knots' values are finite, and all
/// rise or all fall; between two of them the axis is linear.
[[nodiscard]] std::vector<Tick> round_ticks(std::span<const Knot> knots, int most, double least_step = 0);

}  // namespace muster::plot
