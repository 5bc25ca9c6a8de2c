#pragma once

#include <muster/plot/figure.hpp>

#include <span>

namespace muster::plot {

/// Where an axis has a value.
struct Knot {
    double at = 0;
    double value = 0;
};

/// Up to about `most` ticks at round values, no less than `least_step` apart. The knots' values are finite, and all
/// rise or all fall; between two of them the axis is linear.
[[nodiscard]] std::vector<Tick> round_ticks(std::span<const Knot> knots, int most, double least_step = 0);

}  // namespace muster::plot
