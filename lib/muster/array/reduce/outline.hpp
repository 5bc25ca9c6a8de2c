#pragma once

#include <muster/array/reduce/outcome.hpp>

namespace muster::array {

/// All that is known of a reduction before a cell of its data is read.
struct Outline {
    std::vector<Outcome> outcomes;
    /// The variables that the user is after, without their coordinates and what has only been copied.
    std::vector<std::string> answers;
    bool reduces_steps = false;
};

/// Decides what becomes of each of the selection's variables, which has their companions too. Both must outlive the
/// result. Throws if the reduction does not fit them.
[[nodiscard]] Outline make_outline(const Dataset& dataset, Selection& selection, const Reduction& reduction);

}  // namespace muster::array
