#pragma once

// Dates with times of day, as text.

#include <muster/array/conventions/calendar.hpp>
#include <muster/base/wide.hpp>

namespace muster::array {

/// Attoseconds from the start of a calendar's day 0, or a length of time. Every file's unit is a whole number of them.
using Instant = Wide;

constexpr Instant one_second = 1'000'000'000'000'000'000;
constexpr Instant one_day = 86400 * one_second;

/// From `begin` up to, and without, `end`.
struct Period {
    Instant begin = 0;
    Instant end = 0;
};

/// The period that a date stands for: "1990", "1990-02", "1990-2-3 12:30" or "19900203T12:30:00.5-06:00". Nothing if
/// the text is no date of the calendar.
[[nodiscard]] std::optional<Period> parse_date(std::string_view text, Calendar calendar);

/// The periods of "T", "T1/T2", "T1/" or "/T2", with commas between them. Throws on anything else.
[[nodiscard]] std::vector<Period> parse_periods(std::string_view text, Calendar calendar, std::string_view what);

/// The day in which it lies.
[[nodiscard]] std::int64_t day_of(Instant instant);
/// As in "1990-02-03T12:00:00", with a fraction if there is one.
[[nodiscard]] std::string date_text(Instant instant, Calendar calendar);

}  // namespace muster::array
