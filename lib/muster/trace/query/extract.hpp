#pragma once

#include <muster/trace/query/filter.hpp>
#include <muster/trace/trace.hpp>

namespace muster::trace {

/// The events that `filter` admits, as they are. Its `depth` is not looked at.
[[nodiscard]] MUSTER_API StreamPointer select_events(const Trace& trace, const Filter& filter);

/// The same as a trace that stands alone: a state that crosses an edge of the window gets an enter at its first time,
/// or a leave just after its last. A window with an edge needs a trace with a summary.
[[nodiscard]] MUSTER_API StreamPointer extract(const Trace& trace, const Filter& filter);

/// Without the locations and corrections of other ranks.
[[nodiscard]] MUSTER_API Definitions definitions_for(const Trace& trace, const RankSet& ranks);

}  // namespace muster::trace
