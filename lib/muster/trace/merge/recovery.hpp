#pragma once

// Leaves that stand for ones which were lost. They have the attribute "recovered".

#include <muster/trace/open_states.hpp>
#include <muster/trace/source.hpp>

namespace muster::trace {

/// Appends one for each of the `open` states, innermost first.
void add_recovered_leaves(Slice& slice, Location location, Time time, const StateStack& open);

class Trace;

/// All of `trace`, which it reads twice, with the states that are never left closed at their location's last event.
/// `closed` is set to their number.
[[nodiscard]] MUSTER_INTERNAL StreamPointer with_states_closed(const Trace& trace, std::size_t& closed);

/// A lane of one grouped slice that is not empty.
[[nodiscard]] Lane lane_of(Slice slice);

}  // namespace muster::trace
