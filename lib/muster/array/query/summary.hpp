#pragma once

#include <muster/array/select/selection.hpp>

namespace muster::array {

/// What a choice holds, over all its steps.
struct Summary {
    /// Each shape, with the first step that has it. A local variable has none.
    std::vector<std::pair<Step, Coords>> shapes;
    std::int64_t chunks = 0;
    /// The share of its cells that have a value.
    double coverage = 1;
    /// As `value_range` gives it.
    Bytes range;
};

/// One for each choice. Holes and missing ranks are no error here. It reads the cells only where the sources do not
/// know their range, or where contributions overlap.
[[nodiscard]] MUSTER_INTERNAL std::vector<Summary> summarise(const Dataset& dataset, const Selection& selection);

}  // namespace muster::array
