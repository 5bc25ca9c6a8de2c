#pragma once

#include <muster/trace/event.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

namespace muster::trace {

/// `later - earlier`, which always fits.
constexpr std::uint64_t distance(Time earlier, Time later) {
    return static_cast<std::uint64_t>(later) - static_cast<std::uint64_t>(earlier);
}

/// Nothing if the sum overflows.
constexpr std::optional<Time> checked_sum(Time a, Time b) {
    Time sum = 0;
    return __builtin_add_overflow(a, b, &sum) ? std::nullopt : std::optional(sum);
}

[[noreturn]] MUSTER_INTERNAL void throw_overflow(Time time, Time offset);

/// Throws if the sum overflows.
inline Time shifted_time(Time time, Time offset) {
    const std::optional<Time> sum = checked_sum(time, offset);
    if (!sum) [[unlikely]] {
        throw_overflow(time, offset);
    }
    return *sum;
}

/// The nanosecond nearest to the double's exact value, the even one on a tie. Nothing if it is out of range or NaN.
[[nodiscard]] MUSTER_INTERNAL std::optional<Time> from_seconds_exactly(double seconds);

/// The same, quicker where one multiplication settles it.
inline std::optional<Time> from_seconds(double seconds) {
    constexpr double rounder = 0x1.8p52;
    const double scaled = seconds * 1e9;
    const double nearest = (scaled + rounder) - rounder;
    if (std::fabs(scaled) < 0x1p50 && std::fabs(scaled - nearest) < 0.5) [[likely]] {
        return static_cast<Time>(nearest);
    }
    return from_seconds_exactly(seconds);
}

constexpr std::size_t max_time_text = 24;
/// Writes the seconds from `origin` with nine decimals, in at most `max_time_text` characters, and returns their end.
MUSTER_INTERNAL char* write_seconds(char* out, Time time, Time origin = 0);
MUSTER_INTERNAL char* write_duration(char* out, std::uint64_t nanoseconds);
}  // namespace muster::trace
