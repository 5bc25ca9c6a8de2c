#pragma once

#include <muster/trace/stream.hpp>

namespace muster::trace {

/// Between all events, or only between those of each rank.
enum class Order : bool { total, within_ranks };

/// Calls `change` for each message end and collective.
[[nodiscard]] MUSTER_INTERNAL StreamPointer renumber(StreamPointer stream, Order order,
                                                     std::function<void(Rank, Kind, Detail&)> change);

/// Gives each `unnumbered` message and collective the number after the highest so far of its kind, rank, peer,
/// communicator and tag. `stream` must start at the start of its ranks.
[[nodiscard]] MUSTER_INTERNAL StreamPointer number_in_order(const Context& context, StreamPointer stream);

}  // namespace muster::trace
