#pragma once

#include <muster/trace/query/seeker.hpp>

namespace muster::trace {

/// A state that is known by its enter.
struct Unclosed {
    Location location;
    Time start;
    NameId name;
    /// How many of the states around it have the same start and name.
    std::size_t twins;
    /// Gets the time of its leave. Stays empty if it has none.
    std::optional<Time>* end;
};

/// The states of `stack` for which `end_of`, given their position, returns somewhere to put the end.
void list_unclosed(Location location, const StateStack& stack,
                   const std::function<std::optional<Time>*(std::size_t)>& end_of, std::vector<Unclosed>& states);

/// Finds the ends of states that are open after all events up to `time`. It reads on from there for a while, and
/// then bisects through the checkpoints, so that a state which lasts the whole run costs no scan of it.
void find_ends(Seeker& seeker, std::vector<Unclosed> states, Time time);

}  // namespace muster::trace
