#pragma once

#include <muster/trace/query/filter.hpp>

namespace muster::trace {

/// Which states a smaller trace keeps.
struct Thinning {
    std::uint64_t least_duration = 0;
    /// The most states that may be open around one at its start.
    std::size_t most_depth = SIZE_MAX;

    [[nodiscard]] bool keeps_all() const { return least_duration == 0 && most_depth == SIZE_MAX; }
};

/// A copy of these ranks without the other states' enters and leaves. `trace` has a summary, and outlives the copy.
[[nodiscard]] MUSTER_INTERNAL Trace thinned(const Trace& trace, const RankSet& ranks, const Thinning& thinning);

}  // namespace muster::trace
