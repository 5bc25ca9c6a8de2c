#pragma once

#include <muster/trace/analysis/rank_times.hpp>
#include <muster/trace/analysis/waits/joins.hpp>
#include <muster/trace/analysis/waits/profiles.hpp>

namespace muster::trace::waits {

/// How much of a wait is to be explained. The rest of it only passes on what others have waited.
using CountedTime = std::function<std::uint64_t(const Line&, const Wait&)>;

/// Charges each wait to the work that has caused it, by rank and activity. The charges sum to the counted times, which
/// must fit 63 bits.
void trace_back(History& history, Profiles& profiles, const CountedTime& counted, RankTimes& causes);

/// Calls `visit(line, from, to)` for the parts of the critical path, last first. It goes back from the line that ends
/// last, and at each wait over to the partner, or to the thread that is joined.
void follow_critical_path(const History& history, Profiles& profiles, const Joins& joins,
                          const std::function<void(LineId, Time, Time)>& visit);

}  // namespace muster::trace::waits
