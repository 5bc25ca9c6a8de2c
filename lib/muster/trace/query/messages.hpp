#pragma once

#include <muster/trace/matching/message_matcher.hpp>
#include <muster/trace/query/filter.hpp>
#include <muster/trace/query/seeker.hpp>

namespace muster::trace {

/// A send and its receive.
struct MessageRow {
    Time sent = 0;
    Time received = 0;
    MessageKey key;
    /// The sender's count, or else the receiver's.
    std::int64_t bytes = unknown;
};

/// Visits the pairs whose later end lies in the filter's window, in the order of that end, until `visit` returns false.
/// One of their two ranks is among the filter's. Other ends are looked for outside the window, as far as it takes.
MUSTER_API void scan_messages(Seeker& seeker, const Filter& filter,
                              const std::function<bool(const MessageRow&)>& visit);

}  // namespace muster::trace
