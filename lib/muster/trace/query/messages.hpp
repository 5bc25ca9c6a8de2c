#pragma once

#include <muster/trace/matching/message_matcher.hpp>
#include <muster/trace/query/filter.hpp>
#include <muster/trace/query/seeker.hpp>

namespace muster::trace {

/// Visits the pairs whose later end lies in the filter's window, in the order of that end, until `visit` returns false.
/// One of their two ranks is among the filter's. Other ends are looked for outside the window, as far as it takes.
MUSTER_INTERNAL void scan_messages(Seeker& seeker, const Filter& filter,
                                   const std::function<bool(const MessageRow&)>& visit);

}  // namespace muster::trace
