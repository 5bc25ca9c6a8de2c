#pragma once

// The last rows before a time, or the first from it on.

#include <muster/trace/query/event_scan.hpp>
#include <muster/trace/query/messages.hpp>
#include <muster/trace/query/states.hpp>

namespace muster::trace {

struct Search {
    enum class Side : bool { before, after };

    /// `before` leaves out `time`, and `after` includes it. A state lies at its start, and a message at its later end.
    Side side = Side::after;
    Time time = 0;
    std::uint64_t count = 1;
    /// So many for each rank, rank by rank. A message counts for both of its ranks.
    bool each_rank = false;
};

/// Each visits the rows that it finds in ascending order. Only a search `after` for all ranks together does not hold
/// them in memory first.
MUSTER_API void find_events(Seeker& seeker, const Filter& filter, const Search& search,
                            const std::function<void(const EventRow&)>& visit);
MUSTER_API void find_states(Seeker& seeker, const Filter& filter, const Search& search, std::uint64_t least_duration,
                            const std::function<void(const StateRow&)>& visit);
MUSTER_API void find_messages(Seeker& seeker, const Filter& filter, const Search& search,
                              const std::function<void(const MessageRow&)>& visit);

}  // namespace muster::trace
