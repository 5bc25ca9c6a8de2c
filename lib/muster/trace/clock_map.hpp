#pragma once

#include <muster/base/bytes.hpp>
#include <muster/trace/slice.hpp>

#include <vector>

namespace muster::trace {

/// At this reading of a clock, that much had to be added.
struct ClockPoint {
    Time at;
    Time offset;
    auto operator<=>(const ClockPoint&) const = default;
};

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

/// An offset that is linear between points, and constant before the first and after the last.
class MUSTER_API ClockMap {
public:
    ClockMap() = default;
    /// In any order. Of several at one time, the last counts.
    explicit ClockMap(std::vector<ClockPoint> points);

    [[nodiscard]] const std::vector<ClockPoint>& points() const { return points_; }
    /// Whether a later time never maps to an earlier one.
    [[nodiscard]] bool keeps_order() const;

    [[nodiscard]] Time offset_at(Time time) const;
    /// Throws if the result is out of range.
    [[nodiscard]] Time map(Time time) const;
    /// The earliest time that maps to `mapped` or later, if the map keeps order; the latest time if none does.
    [[nodiscard]] Time first_reaching(Time mapped) const;

    /// As `map_times`.
    std::uint64_t apply(Slice& slice, const Run& run, Time& floor) const;

private:
    std::vector<ClockPoint> points_;
};

}  // namespace muster::trace
