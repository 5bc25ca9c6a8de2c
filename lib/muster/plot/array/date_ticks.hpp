#pragma once

#include <muster/array/conventions/time_units.hpp>
#include <muster/plot/ticks.hpp>

namespace muster::plot {

/// Up to `most` ticks at the starts of years, months, days, hours or minutes. The knots' values are doubles in `units`,
/// which have a calendar. The label is what the ticks leave out, after a space. Nothing if seconds are too long.
[[nodiscard]] std::optional<Axis> date_axis(std::span<const Knot> knots, const array::TimeUnits& units, int most);

}  // namespace muster::plot
