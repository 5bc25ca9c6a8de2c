#pragma once

#include <muster/array/source.hpp>

namespace muster::array {

/// Where the sources store a variable of times, or its bounds, in different units or types, gives it one form in all:
/// that of its namesake in `models`, or else of the first in `by_time`. It becomes a double if only that is exact.
void express_times_alike(Sources& sources, std::span<const std::size_t> by_time, std::span<const Variable> models);

}  // namespace muster::array
