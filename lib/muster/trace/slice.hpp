#pragma once

#include <muster/trace/time.hpp>
#include <muster/trace/trace.hpp>

#include <memory>
#include <vector>

namespace muster::trace {

[[nodiscard]] MUSTER_INTERNAL Buffer<Position> stored_order(const Slice& slice);

/// For so many more events and details, which this thread is about to add one by one.
MUSTER_INTERNAL void make_room(Slice& slice, std::size_t events, std::size_t details);

/// Part of a run of some slice.
struct Segment {
    Location location;
    const Slice* slice;
    std::span<const Event> events;
};

/// The grouped slice of all these events. Those with the same time and location keep the order that they have here.
[[nodiscard]] MUSTER_INTERNAL Slice gather(std::vector<Segment> segments);

/// The runs of `slice`, for `gather`.
MUSTER_INTERNAL void append_segments(std::vector<Segment>& segments, const Slice& slice);

}  // namespace muster::trace
