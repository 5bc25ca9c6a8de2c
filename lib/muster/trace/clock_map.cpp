#include <muster/trace/clock_map.hpp>

#include <muster/base/wide.hpp>

#include <algorithm>
#include <numeric>

namespace muster::trace {
namespace {

// Rounded to the nearest, halves away from zero, so that opposite offsets give opposite results.
Time interpolate(const ClockPoint& from, const ClockPoint& to, Time time) {
    const bool rising = to.offset >= from.offset;
    const std::uint64_t rise = rising ? distance(from.offset, to.offset) : distance(to.offset, from.offset);
    const std::uint64_t span = distance(from.at, to.at);
    const auto part = static_cast<Wide>((UnsignedWide{rise} * distance(from.at, time) + span / 2) / span);
    return static_cast<Time>(from.offset + (rising ? part : -part));
}

}  // namespace

ClockMap::ClockMap(std::vector<ClockPoint> points) {
    std::ranges::stable_sort(points, {}, &ClockPoint::at);
    for (const ClockPoint& point : points) {
        if (!points_.empty() && points_.back().at == point.at) {
            points_.pop_back();
        }
        points_.push_back(point);
    }
}

bool ClockMap::keeps_order() const {
    return std::ranges::is_sorted(points_, {}, [](const ClockPoint& point) { return Wide{point.at} + point.offset; });
}

Time ClockMap::offset_at(Time time) const {
    if (points_.size() < 2) {
        return points_.empty() ? 0 : points_[0].offset;
    }
    const auto after = std::ranges::upper_bound(points_, time, {}, &ClockPoint::at);
    if (after == points_.begin()) {
        return after->offset;
    }
    return after == points_.end() ? points_.back().offset : interpolate(after[-1], *after, time);
}

Time ClockMap::map(Time time) const { return shifted_time(time, offset_at(time)); }

Time ClockMap::first_reaching(Time mapped) const {
    if (points_.empty()) {
        return mapped;
    }
    Time low = earliest_time;
    for (Time high = latest_time; low < high;) {
        const Time middle = std::midpoint(low, high);
        if (Wide{middle} + offset_at(middle) < mapped) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

std::uint64_t apply_clock(const ClockMap& clock, Slice& slice, const Run& run, Time& floor) {
    return map_times(slice, run, floor, [&](Time time) { return clock.map(time); });
}

}  // namespace muster::trace
