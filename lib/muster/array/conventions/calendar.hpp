#pragma once

// The calendars of CF, section 4.4. Date libraries have only the Gregorian and the Julian one.

#include <muster/base.hpp>

#include <optional>

namespace muster::array {

enum class Calendar : std::uint8_t {
    standard,  ///< Julian up to 4 October 1582, and Gregorian from the next day, the 15th.
    proleptic_gregorian,
    julian,
    noleap,
    all_leap,
    day_360,
};

/// By CF's names and by those that models write, in any letter case. No name stands for the standard one.
[[nodiscard]] std::optional<Calendar> calendar_named(std::string_view name);
[[nodiscard]] std::string_view name_of(Calendar calendar);

/// The standard and the Julian calendar have no year 0: the year before 1 is -1.
struct Date {
    std::int64_t year = 1;
    std::int64_t month = 1;
    std::int64_t day = 1;

    auto operator<=>(const Date&) const = default;
};

/// Days are counted from about the start of the era. Nothing if the calendar has no such date.
[[nodiscard]] std::optional<std::int64_t> day_number(Calendar calendar, const Date& date);
[[nodiscard]] Date date_of(Calendar calendar, std::int64_t day);
/// The number of the first day of the month that is `months` after that of `date`, which exists.
[[nodiscard]] std::int64_t start_of_month(Calendar calendar, const Date& date, std::int64_t months = 0);

}  // namespace muster::array
