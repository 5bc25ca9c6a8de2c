#pragma once

#include <muster/trace/merge/parts.hpp>
#include <muster/trace/query/filter.hpp>

namespace muster::trace {

/// Without the locations that the filter leaves out, and the corrections of other ranks.
[[nodiscard]] MUSTER_INTERNAL Definitions definitions_for(const Trace& trace, const Filter& filter);

}  // namespace muster::trace
