#pragma once

#include <muster/trace/clock_map.hpp>
#include <muster/trace/definitions.hpp>
#include <muster/trace/summary.hpp>

#include <map>

namespace muster::trace {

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

/// Throws if the sum overflows.
MUSTER_API void add_offset(RankShift& shift, Time offset);

/// From "12ppm", "-300ppb" or "1.2e-5".
[[nodiscard]] MUSTER_API std::int64_t parse_drift(std::string_view text, std::string_view what);

/// Adds to the shift of all `ranks` what then puts the first event at 0.
MUSTER_API void move_start_to_zero(ShiftPlan& plan, std::span<const Rank> ranks, const Summary& summary);

/// The offset, if all of `ranks` have the same constant one.
[[nodiscard]] std::optional<Time> common_offset(const ShiftPlan& plan, std::span<const Rank> ranks);

/// The plan for these ranks, as a trace records it.
[[nodiscard]] std::vector<Correction> corrections_of(const ShiftPlan& plan, std::span<const Rank> ranks,
                                                     const Summary& summary);

}  // namespace muster::trace
