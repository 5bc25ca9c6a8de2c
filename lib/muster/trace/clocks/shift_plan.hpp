#pragma once

#include <muster/trace/clock_map.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/summary.hpp>

#include <map>

namespace muster::trace {

/// Throws if the sum overflows.
MUSTER_INTERNAL void add_offset(RankShift& shift, Time offset);

/// From "12ppm", "-300ppb" or "1.2e-5".
[[nodiscard]] MUSTER_INTERNAL std::int64_t parse_drift(std::string_view text, std::string_view what);

/// Adds to the shift of all `ranks` what then puts the first event at 0.
MUSTER_INTERNAL void move_start_to_zero(ShiftPlan& plan, std::span<const Rank> ranks, const Summary& summary);

/// The offset, if all of `ranks` have the same constant one.
[[nodiscard]] std::optional<Time> common_offset(const ShiftPlan& plan, std::span<const Rank> ranks);

/// The plan for these ranks, as a trace records it.
[[nodiscard]] std::vector<Correction> corrections_of(const ShiftPlan& plan, std::span<const Rank> ranks,
                                                     const Summary& summary);

}  // namespace muster::trace
