#pragma once

// Joining the files of a run's months, or of its restarts.

#include <muster/array/dataset.hpp>
#include <muster/array/join/step_labels.hpp>

namespace muster::array {

struct TimeOrder {
    /// One for each source. Empty if their times do not decide their steps.
    std::vector<StepLabels> labels;
    /// The sources that have times, the earliest first.
    std::vector<std::size_t> by_time;
};

/// Numbers the sources' records in the order of their times, unless their own numbers have that order already. Records
/// of one time get one number. Notes gaps, and throws on times that cannot be compared.
[[nodiscard]] TimeOrder order_by_time(const Context& context, const Sources& sources, const JoinOptions& options);

}  // namespace muster::array
