#include <muster/plot/array/date_ticks.hpp>

#include <fmt/format.h>

namespace muster::plot {
namespace {

using array::Instant;
using array::one_day;
using array::one_second;

// How far apart ticks are: so many months, or else days of a month, or else seconds.
struct Pace {
    std::int64_t months = 0;
    std::int64_t days = 0;
    std::int64_t seconds = 0;

    [[nodiscard]] Instant length() const { return (30 * months + days) * one_day + seconds * one_second; }
};

Pace pace_for(Instant least) {
    std::vector<Pace> paces;
    for (const std::int64_t seconds : {1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10800, 21600, 43200}) {
        paces.push_back({.seconds = seconds});
    }
    paces.insert(paces.end(), {{.days = 1}, {.days = 2}, {.days = 5}, {.days = 10}, {.days = 15}, {1}, {2}, {3}, {6}});
    for (std::int64_t years = 1; paces.back().length() < least; years *= 10) {
        paces.insert(paces.end(), {{12 * years}, {24 * years}, {60 * years}});
    }
    return *std::ranges::find_if(paces, [&](const Pace& pace) { return pace.length() >= least; });
}

// They begin at or before `first`.
std::vector<Instant> instants_at(const Pace& pace, Instant first, Instant last, array::Calendar calendar) {
    std::vector<Instant> instants;
    if (pace.seconds > 0) {
        const Instant midnight = array::day_of(first) * one_day;
        for (Instant at = first - (first - midnight) % pace.length(); at <= last; at += pace.length()) {
            instants.push_back(at);
        }
        return instants;
    }
    const array::Date date = date_of(calendar, array::day_of(first));
    const std::int64_t stride = std::max<std::int64_t>(pace.months, 1);
    for (std::int64_t months = -(std::abs(12 * date.year + date.month - 1) % stride);; months += stride) {
        const std::int64_t start = start_of_month(calendar, date, months);
        if (start * one_day > last) {
            return instants;
        }
        instants.push_back(start * one_day);
        // A month's last tick keeps its distance from the next month's first.
        const std::int64_t end = start_of_month(calendar, date, months + 1) - (pace.days - 1) * 3 / 4;
        for (std::int64_t day = start + pace.days; pace.days > 0 && day < end; day += pace.days) {
            instants.push_back(day * one_day);
        }
    }
}

}  // namespace

std::optional<Axis> date_axis(std::span<const Knot> knots, const array::TimeUnits& units, int most) {
    const auto [low, high] = std::minmax(knots.front().value, knots.back().value);
    const std::optional<Instant> first = units.instant_of(array::bytes_of(low));
    const std::optional<Instant> last = units.instant_of(array::bytes_of(high));
    if (!first || !last || *last - *first < 2 * one_second) {
        return std::nullopt;
    }
    const Pace pace = pace_for((*last - *first) / most);
    const std::string start = units.text(*first);
    const std::string end = units.text(*last);
    const std::size_t day_length = start.find('T');
    const bool is_one_day = start.compare(0, day_length, end, 0, day_length) == 0;
    // So that a tick has at most eight characters.
    Axis axis;
    if (pace.months == 0) {
        const auto part = [&](const std::string& date) {
            return date.substr(0, date.find('T') - (pace.days > 0 ? 6 : 0));
        };
        axis.label = part(start) == part(end) ? fmt::format(" ({})", part(start))
                                              : fmt::format(" ({} to {})", part(start), part(end));
    }
    for (const Instant instant : instants_at(pace, *first, *last, *units.epoch().calendar)) {
        const std::string date = units.text(instant);
        const std::size_t at = date.find('T');
        const bool shows_day = pace.days > 0 || (!is_one_day && date.ends_with("T00:00:00"));
        if (instant >= *first && instant <= *last) {
            axis.ticks.push_back({.at = place_of(knots, units.number_for(instant)),
                                  .text = pace.months > 0 ? date.substr(0, at - (pace.months >= 12 ? 6 : 3))
                                          : shows_day     ? date.substr(at - 5, 5)
                                                          : date.substr(at + 1, pace.seconds >= 60 ? 5 : 8)});
        }
    }
    axis.ticks = kept_apart(std::move(axis.ticks), most);
    return axis;
}

}  // namespace muster::plot
