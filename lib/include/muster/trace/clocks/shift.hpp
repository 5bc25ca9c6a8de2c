#pragma once

// Adding offsets to the times of a trace.

#include <muster/trace/trace.hpp>

#include <map>

namespace muster::trace {

/// At this reading of a clock, that much had to be added.
struct ClockPoint {
    Time at;
    Time offset;
    auto operator<=>(const ClockPoint&) const = default;
};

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

private:
    std::vector<ClockPoint> points_;
};

/// What to add to one rank's times. The parts add up, and each is a function of the time as it was.
struct MUSTER_API RankShift {
    static constexpr int drift_digits = 18;

    Time constant = 0;
    /// In parts of 10^18 of the time since `drift_origin`.
    std::int64_t drift = 0;
    Time drift_origin = 0;
    ClockMap table;

    [[nodiscard]] bool is_constant() const { return drift == 0 && table.points().size() < 2; }
    /// Throws if the result is out of range.
    [[nodiscard]] Time map(Time time) const;
};

/// What to add to each rank's times. A rank that it lacks stays as it is.
using ShiftPlan = std::map<Rank, RankShift>;

/// The trace with the plan's offsets added and recorded. If they differ between ranks or over time, it is sorted anew
/// within the memory budget; an event that would fall before its predecessor is held, and counted. `trace` has a
/// summary. Throws if a time overflows.
[[nodiscard]] MUSTER_API Trace shifted(const Trace& trace, const ShiftPlan& plan);

}  // namespace muster::trace
