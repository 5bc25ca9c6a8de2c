#include <muster/array/conventions/calendar.hpp>

#include <muster/base/text/parse.hpp>

#include <algorithm>
#include <array>

namespace muster::array {
namespace {

constexpr Date first_gregorian_day{1582, 10, 15};

// The first name of each is CF's.
constexpr std::array<std::pair<std::string_view, Calendar>, 16> calendar_names{{
    {"standard", Calendar::standard},
    {"gregorian", Calendar::standard},
    {"", Calendar::standard},
    {"proleptic_gregorian", Calendar::proleptic_gregorian},
    {"gregorian_proleptic", Calendar::proleptic_gregorian},
    {"julian", Calendar::julian},
    {"noleap", Calendar::noleap},
    {"no_leap", Calendar::noleap},
    {"365_day", Calendar::noleap},
    {"365.0 days in every year", Calendar::noleap},
    {"all_leap", Calendar::all_leap},
    {"366_day", Calendar::all_leap},
    {"360_day", Calendar::day_360},
    {"360d", Calendar::day_360},
    {"thirty_day_months", Calendar::day_360},
    {"360.0 days in every year", Calendar::day_360},
}};

std::int64_t divide_down(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

bool lacks_year_0(Calendar calendar) { return calendar == Calendar::standard || calendar == Calendar::julian; }

// From here on, years have a 0, and `rules` is never the standard calendar.
std::int64_t first_day_of_year(Calendar rules, std::int64_t year) {
    const auto multiples_before = [year](std::int64_t period) { return divide_down(year + period - 1, period); };
    switch (rules) {
        case Calendar::noleap:
            return 365 * year;
        case Calendar::all_leap:
            return 366 * year;
        case Calendar::day_360:
            return 360 * year;
        case Calendar::julian:
            // So that one day has one number in both calendars.
            return 365 * year + multiples_before(4) - 2;
        default:
            return 365 * year + multiples_before(4) - multiples_before(100) + multiples_before(400);
    }
}

std::int64_t first_day_of_month(Calendar rules, std::int64_t year, std::int64_t month) {
    constexpr std::array<std::int64_t, 12> days_before{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    const std::int64_t start = first_day_of_year(rules, year);
    if (rules == Calendar::day_360) {
        return start + 30 * (month - 1);
    }
    const std::int64_t leap_days = first_day_of_year(rules, year + 1) - start - 365;
    return start + days_before.at(month - 1) + (month > 2 ? leap_days : 0);
}

std::int64_t count_days(Calendar calendar, const Date& date) {
    const Calendar rules = calendar != Calendar::standard ? calendar
                           : date < first_gregorian_day   ? Calendar::julian
                                                          : Calendar::proleptic_gregorian;
    return first_day_of_month(rules, date.year, date.month) + date.day - 1;
}

std::int64_t counted_year(Calendar calendar, std::int64_t year) {
    return year < 0 && lacks_year_0(calendar) ? year + 1 : year;
}

}  // namespace

std::optional<Calendar> calendar_named(std::string_view name) {
    const std::string word = lower_case(trim(name));
    const auto* found = std::ranges::find_if(calendar_names, [&](const auto& entry) { return entry.first == word; });
    return found == calendar_names.end() ? std::nullopt : std::optional(found->second);
}

std::string_view name_of(Calendar calendar) {
    return std::ranges::find_if(calendar_names, [&](const auto& entry) { return entry.second == calendar; })->first;
}

std::optional<std::int64_t> day_number(Calendar calendar, const Date& date) {
    constexpr std::int64_t last_year = 999'999'999;
    if (date.year > last_year || date.year < -last_year || date.month < 1 || date.month > 12 || date.day > 31) {
        return std::nullopt;
    }
    const std::int64_t day = count_days(calendar, {counted_year(calendar, date.year), date.month, date.day});
    return date_of(calendar, day) == date ? std::optional(day) : std::nullopt;
}

Date date_of(Calendar calendar, std::int64_t day) {
    const Calendar rules = calendar != Calendar::standard                    ? calendar
                           : day < count_days(calendar, first_gregorian_day) ? Calendar::julian
                                                                             : Calendar::proleptic_gregorian;
    const std::int64_t in_400_years = first_day_of_year(rules, 400) - first_day_of_year(rules, 0);
    const std::int64_t cycles = divide_down(day, in_400_years);
    Date date{.year = 400 * cycles + (day - cycles * in_400_years) * 400 / in_400_years + 1, .month = 12};
    while (first_day_of_year(rules, date.year) > day) {
        --date.year;
    }
    while (first_day_of_month(rules, date.year, date.month) > day) {
        --date.month;
    }
    date.day = day - first_day_of_month(rules, date.year, date.month) + 1;
    date.year -= date.year <= 0 && lacks_year_0(calendar) ? 1 : 0;
    return date;
}

std::int64_t start_of_month(Calendar calendar, const Date& date, std::int64_t months) {
    const std::int64_t month = 12 * counted_year(calendar, date.year) + date.month - 1 + months;
    const std::int64_t year = divide_down(month, 12);
    return count_days(calendar, {year, month - 12 * year + 1, 1});
}

}  // namespace muster::array
