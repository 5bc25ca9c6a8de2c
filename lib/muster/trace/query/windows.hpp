#pragma once

#include <muster/trace/merge/parts.hpp>
#include <muster/trace/query/filter.hpp>

namespace muster::trace {

/// Cuts what `filter` chooses into windows of `length`, from its first time or else the trace's, and gives `write` the
/// number of each and its `extract`, which may be empty. `trace` has a summary. Throws if they are too many.
MUSTER_INTERNAL void for_each_window(const Trace& trace, const Filter& filter, Time length,
                                     const std::function<void(std::int64_t, Stream&)>& write);

}  // namespace muster::trace
