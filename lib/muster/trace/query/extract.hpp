#pragma once

#include <muster/trace/merge/parts.hpp>
#include <muster/trace/query/filter.hpp>

namespace muster::trace {

/// Without the locations and corrections of other ranks.
[[nodiscard]] MUSTER_INTERNAL Definitions definitions_for(const Trace& trace, const RankSet& ranks);

}  // namespace muster::trace
