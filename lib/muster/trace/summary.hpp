#pragma once

#include <muster/trace/slice.hpp>

#include <vector>

namespace muster::trace {

/// How many events there are, and from when to when.
struct Extent {
    std::uint64_t events = 0;
    Time first = latest_time;
    Time last = earliest_time;

    void include(const Extent& other) {
        events += other.events;
        first = std::min(first, other.first);
        last = std::max(last, other.last);
    }
    bool operator==(const Extent&) const = default;
};

/// What is known of events without reading them.
struct MUSTER_API Summary {
    struct OfLocation {
        Location location;
        Extent extent;
        bool operator==(const OfLocation&) const = default;
    };

    std::array<std::uint64_t, kind_names.size()> kinds{};
    /// Those with events, in ascending order.
    std::vector<OfLocation> locations;

    [[nodiscard]] Extent total() const;
    void include(const Summary& other);
    bool operator==(const Summary&) const = default;
};

/// Throws if a time overflows.
[[nodiscard]] MUSTER_API Summary shifted_summary(Summary summary, Time offset);

/// Of a grouped slice.
[[nodiscard]] MUSTER_API Summary summarise(const Slice& slice);

}  // namespace muster::trace
