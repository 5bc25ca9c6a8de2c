#pragma once

#include <muster/trace/query/filter.hpp>
#include <muster/trace/query/seeker.hpp>

namespace muster::trace {

/// Visits the states that began before the filter's window and reach into it, in the order of their enters, until
/// `visit` returns false.
MUSTER_INTERNAL void scan_earlier_states(Seeker& seeker, Filter filter,
                                         const std::function<bool(const StateRow&)>& visit);

/// The same for the states whose enters the filter admits. It keeps to the memory budget however long they last.
MUSTER_INTERNAL void scan_states(Seeker& seeker, const Filter& filter,
                                 const std::function<bool(const StateRow&)>& visit);

}  // namespace muster::trace
