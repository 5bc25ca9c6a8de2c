#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/trace/trace.hpp>

namespace muster::trace::sync {

/// An event, by its location and how many come before it there. These compare as the total order does.
struct EventPlace {
    Time time = 0;
    Location location;
    std::uint64_t ordinal = 0;

    auto operator<=>(const EventPlace&) const = default;
};

struct MatchedMessage {
    EventPlace receive;
    EventPlace send;

    bool operator<(const MatchedMessage& other) const { return receive < other.receive; }
};

/// The matched messages, in the order of their receives.
using Senders = RecordSorter<MatchedMessage>;

}  // namespace muster::trace::sync
