#pragma once

#include <muster/trace/event.hpp>

namespace muster::trace {

/// For the log of `own`: drops an irregular list of members, unless it is their lowest. Were each to store it, a job's
/// logs would grow with the square of its ranks.
void leave_members_to_lowest(Communicator& communicator, Rank own);

/// Of a trace's definitions, whose locations ascend. Empty if it has none.
[[nodiscard]] inline std::string_view name_of_thread(const Definitions& definitions, Location location) {
    const auto found = std::ranges::lower_bound(definitions.locations, location, {}, &LocationInfo::location);
    return found != definitions.locations.end() && found->location == location ? found->name : std::string_view();
}

}  // namespace muster::trace
