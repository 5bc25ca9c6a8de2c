#pragma once

#include <muster/base/bytes.hpp>
#include <muster/trace/clocks/shift.hpp>
#include <muster/trace/slice.hpp>

#include <vector>

namespace muster::trace {

/// Maps the times of a run, and the beginnings of its collectives. An event that would fall before `floor`, its
/// predecessor's time, is held there. Returns how many were, and leaves `floor` at the last event.
template <class Map>
std::uint64_t map_times(Slice& slice, const Run& run, Time& floor, const Map& map) {
    std::uint64_t held = 0;
    for (Event& event : std::span(slice.events).subspan(run.begin, run.end - run.begin)) {
        const Time stored = event.time;
        const Time mapped = map(stored);
        held += static_cast<std::uint64_t>(mapped < floor);
        event.time = floor = std::max(floor, mapped);
        if (event.kind() == Kind::collective && event.detail_number() != 0) {
            std::uint64_t& lead = slice.details[event.detail_number() - 1].lead;
            const Time begin =
                wrapping_subtract(stored, static_cast<Time>(std::min(lead, distance(earliest_time, stored))));
            lead = distance(std::min(map(begin), event.time), event.time);
        }
    }
    return held;
}

/// `map_times` by a clock.
MUSTER_INTERNAL std::uint64_t apply_clock(const ClockMap& clock, Slice& slice, const Run& run, Time& floor);

}  // namespace muster::trace
