#pragma once

#include <muster/trace/query/filter.hpp>
#include <muster/trace/query/seeker.hpp>

namespace muster::trace {

/// An enter and its leave.
struct StateRow {
    Time start = 0;
    /// Unset if it has no leave, and so lasts until the trace ends.
    std::optional<Time> end;
    Location location;
    /// How many states were open around it at its start; or at the time asked about, if it began before that.
    std::size_t depth = 0;
    NameId name = 0;
    /// The enter's.
    Bytes attributes;
};

enum class Ends : bool { left_unset, found };

/// The states with enter <= `time` < leave, by location and outermost first. The filter judges their enters.
[[nodiscard]] MUSTER_API std::vector<StateRow> states_at(Seeker& seeker, const Filter& filter, Time time, Ends ends);

/// Visits the states that began before the filter's window and reach into it, in the order of their enters, until
/// `visit` returns false.
MUSTER_API void scan_earlier_states(Seeker& seeker, Filter filter, const std::function<bool(const StateRow&)>& visit);

/// The same for the states whose enters the filter admits. It keeps to the memory budget however long they last.
MUSTER_API void scan_states(Seeker& seeker, const Filter& filter, const std::function<bool(const StateRow&)>& visit);

}  // namespace muster::trace
