#pragma once

// Times as people type them. They are read as decimals, never through a double, and rounded to the nearest
// nanosecond, the even one on a tie.

#include <muster/trace/time.hpp>

#include <string>
#include <string_view>

namespace muster::trace {

/// A decimal such as "-1.5" or "2e-3", times 10 to the `power`. Nothing if it is no number, or does not fit.
[[nodiscard]] MUSTER_INTERNAL std::optional<std::int64_t> scaled_decimal(std::string_view text, int power);

/// "1.5" (seconds), "250ms", "-3us" or "40 ns"; "min" and "h" too. Nothing if `text` is anything else.
[[nodiscard]] MUSTER_INTERNAL std::optional<Time> to_time(std::string_view text);
/// The same, but it throws. `what` names the option or cell.
[[nodiscard]] MUSTER_INTERNAL Time parse_time(std::string_view text, std::string_view what);

/// A time that may count from either end of a trace, as "start+10ms" and "end-1s" do.
struct MUSTER_INTERNAL Moment {
    enum class Anchor : std::uint8_t { zero, start, end };

    Anchor anchor = Anchor::zero;
    Time offset = 0;
    /// The option and the text, for messages.
    std::string typed;

    /// `start` and `end` are the times of the first and the last event. Throws on overflow.
    [[nodiscard]] Time resolve(Time start, Time end) const;
};

[[nodiscard]] MUSTER_INTERNAL Moment parse_moment(std::string_view text, std::string_view what);

}  // namespace muster::trace
