#pragma once

#include <muster/trace/source.hpp>

namespace muster::trace {

/// Gives the one rank of a part with a summary another number. The peers in its events stay as they are.
/// Throws if it has several ranks.
void assign_rank(Part& part, Rank rank);

}  // namespace muster::trace
