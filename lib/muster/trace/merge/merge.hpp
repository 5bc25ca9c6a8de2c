#pragma once

#include <muster/trace/source.hpp>

namespace muster::trace {

/// Merges any number of lanes within the memory budget: if they cannot all be open at once, groups of them are first
/// merged into a `Spill`. `locations`, the number that the lanes hold, sets the size of the slices.
[[nodiscard]] StreamPointer merge(const Context& context, std::vector<Lane> lanes, std::size_t locations);

/// What a merge aims at for each slice.
[[nodiscard]] MUSTER_INTERNAL std::size_t merged_slice_bytes(const Context& context, std::size_t locations);

}  // namespace muster::trace
