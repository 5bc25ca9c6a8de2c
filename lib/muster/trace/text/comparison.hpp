#pragma once

#include <muster/trace/text/sheet.hpp>

namespace muster::trace {

/// The rows of two sheets of one kind side by side, by the falling size of the difference in their measure.
[[nodiscard]] MUSTER_INTERNAL Sheet compared(const Context& context, const Sheet& now, const Sheet& old);

}  // namespace muster::trace
