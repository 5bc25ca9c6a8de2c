#pragma once

#include <muster/trace/summary.hpp>

namespace muster::trace {

/// Notes it if two ranks seem not to have run at the same time, as the ranks of one job do.
MUSTER_INTERNAL void note_skew(const Context& context, const Summary& summary);

}  // namespace muster::trace
