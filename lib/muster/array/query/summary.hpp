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
    /// Of NaNs and infinities that are no fill value. Nothing if they are not known.
    std::optional<ValueCounts> counts;
    /// Of its first and its last step. Empty if they have none.
    std::string first_date;
    std::string last_date;
};

/// Which variables get their range: those whose sources state it, or all, for which the others' cells are read.
/// The last also reads those whose sources state a range, but no counts.
enum class Ranges : std::uint8_t { stored, all, all_with_counts };

/// One for each choice. Holes and missing ranks are no error here.
[[nodiscard]] MUSTER_INTERNAL std::vector<Summary> summarise(const Dataset& dataset, const Selection& selection,
                                                             Ranges ranges);

}  // namespace muster::array
