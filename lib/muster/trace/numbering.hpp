#pragma once

#include <muster/trace/stream.hpp>

namespace muster::trace {

/// Gives each `unnumbered` message and collective the number after the highest so far of its kind, rank, peer,
/// communicator and tag. `stream` must start at the start of its ranks.
[[nodiscard]] StreamPointer number_in_order(StreamPointer stream);

}  // namespace muster::trace
