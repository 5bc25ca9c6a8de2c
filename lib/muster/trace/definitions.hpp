#pragma once

#include <muster/trace/event.hpp>

namespace muster::trace {

/// For the log of `own`: drops an irregular list of members, unless it is their lowest. Were each to store it, a job's
/// logs would grow with the square of its ranks.
void leave_members_to_lowest(Communicator& communicator, Rank own);

}  // namespace muster::trace
