#pragma once

// What a layout that is a grid asks of each variable.

#include <muster/array/dataset.hpp>

namespace muster::array {

/// A length for each of the variable's axes, with 0 where the layout leaves it open. Empty if it asks for none.
[[nodiscard]] Coords chunk_asked_for(const Layout& layout, const Variable& variable);
/// How many of its steps are to share a chunk; 0 if the layout leaves that open. Their axis goes by its name in the
/// inputs, and by "step" and "time".
[[nodiscard]] std::int64_t steps_asked_for(const Layout& layout, const Dataset& dataset, const Variable& variable);

/// Why the layout is of no use for the selection; empty if it is.
[[nodiscard]] std::string flaw_in(const Layout& layout, const Dataset& dataset, const Selection& selection);

}  // namespace muster::array
