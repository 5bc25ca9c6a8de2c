#pragma once

#include <muster/trace/source.hpp>

namespace muster::trace {

struct SliceSizes {
    /// What to ask of each lane at a time.
    std::size_t lane_events;
    /// What to aim at for each merged slice.
    std::size_t merged_bytes;
    /// The most that the lanes take, while they are open together.
    std::uint64_t open_bytes = 0;
};

/// Merges lanes that may all be open at once. Each holds up to three of its slices in memory.
///
/// Since slices are stored location by location, no event is compared with another: a merged slice is what lies
/// between two cuts in the total order, and each run is cut by binary search.
[[nodiscard]] MUSTER_INTERNAL StreamPointer merge_slices(const Context& context, std::vector<Lane> lanes,
                                                         SliceSizes sizes);

/// A lane of one grouped slice that is not empty.
[[nodiscard]] Lane lane_of(SlicePointer slice);

}  // namespace muster::trace
