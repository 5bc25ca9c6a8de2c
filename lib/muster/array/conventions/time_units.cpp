#include <muster/array/conventions/time_units.hpp>

#include <muster/base/text/parse.hpp>

#include <fmt/format.h>

#include <cmath>

namespace muster::array {
namespace {

constexpr std::string_view since = " since ";

std::optional<Instant> length_of_unit(std::string_view word, std::optional<Calendar> calendar) {
    constexpr std::array<std::pair<std::string_view, Instant>, 9> units{{
        {"ns nanosecond", one_second / 1'000'000'000},
        {"us usec microsec microsecond", one_second / 1'000'000},
        {"ms msec millisec millisecond", one_second / 1000},
        {"s sec second", one_second},
        {"min minute", 60 * one_second},
        {"h hr hour", 3600 * one_second},
        {"d day", one_day},
        {"week", 7 * one_day},
        {"common_year", 365 * one_day},
    }};
    word.remove_suffix(word.size() > 2 && word.ends_with('s') ? 1 : 0);
    for (const auto& [names, length] : units) {
        if (std::ranges::count(split(names, " "), word) > 0) {
            return length;
        }
    }
    return word == "month" && calendar == Calendar::day_360 ? std::optional(30 * one_day) : std::nullopt;
}

Instant distance_between(Instant a, Instant b) { return a < b ? b - a : a - b; }

// The multiple of the largest power of 1000, up to a second, that lies within `slack`.
Instant roundest(Instant length, Instant slack) {
    for (Instant grid = one_second; grid > 1; grid /= 1000) {
        const Instant near = (length + (length < 0 ? -grid : grid) / 2) / grid * grid;
        if (distance_between(near, length) <= slack) {
            return near;
        }
    }
    return length;
}

}  // namespace

bool is_time_units(std::string_view units) { return lower_case(trim(units)).find(since) != std::string::npos; }

std::optional<TimeUnits> TimeUnits::of(const Variable& variable, const Variable& described) {
    const std::string units = lower_case(trim(text_attribute(described.attributes, "units")));
    if (units.empty() || !with_number_type(variable.type, [](auto /*zero*/) {})) {
        return std::nullopt;
    }
    // FMS has only the second name on some files.
    std::string_view calendar_name = text_attribute(described.attributes, "calendar");
    calendar_name = calendar_name.empty() ? text_attribute(described.attributes, "calendar_type") : calendar_name;
    const std::optional<Calendar> calendar = calendar_named(calendar_name);
    const std::size_t at = units.find(since);
    const std::optional<Instant> unit = length_of_unit(trim(std::string_view(units).substr(0, at)), calendar);
    if (at == std::string::npos && !unit) {
        return std::nullopt;
    }
    TimeUnits own;
    if (at == std::string::npos) {
        own.unit_ = *unit;
    } else if (const auto origin =
                   unit && calendar ? parse_date(units.substr(at + since.size()), *calendar) : std::nullopt) {
        own.epoch_.calendar = calendar;
        own.unit_ = *unit;
        own.origin_ = origin->begin;
    } else {
        own.epoch_.text = fmt::format("{} {}", units, calendar ? name_of(*calendar) : lower_case(calendar_name));
    }
    own.type_ = number_type_of(variable);
    own.packing_ = Packing::of(variable);
    own.fills_ = fill_values(variable);
    return own;
}

bool TimeUnits::stores_as(const TimeUnits& other) const {
    return epoch_ == other.epoch_ && unit_ == other.unit_ && origin_ == other.origin_ && type_ == other.type_ &&
           packing_.scale == other.packing_.scale && packing_.offset == other.packing_.offset &&
           std::ranges::is_permutation(fills_, other.fills_);
}

bool TimeUnits::is_missing(ByteView element) const {
    // What netCDF leaves in unwritten integers, and NumPy's "not a time".
    const long double number = to_number(type_, element)->real();
    const bool is_unwritten = type_.kind == Kind::signed_integer &&
                              (type_.size == 4 ? number == -2147483647 : number <= -9223372036854775806.0L);
    return is_unwritten || std::isnan(number) ||
           std::ranges::any_of(fills_, [&](const Bytes& fill) { return std::ranges::equal(fill, element); });
}

std::optional<Instant> TimeUnits::instant_of(ByteView element) const {
    constexpr long double longest = 1e36L;
    const long double number = to_number(type_, element)->real() * packing_.scale + packing_.offset;
    const long double length = number * static_cast<long double>(unit_);
    if (is_missing(element) || std::abs(length) > longest) {
        return std::nullopt;
    }
    if (number == std::trunc(number)) {
        return origin_ + static_cast<Instant>(number) * unit_;
    }
    // Models add up their time steps, and readers of dates go by microseconds.
    const long double error = std::abs(length) * (type_ == type_of<float>() ? 0x1p-24L : 0x1p-51L);
    const Instant least_slack = epoch_.calendar && unit_ >= one_second ? one_second / 2'000'000 : 0;
    return origin_ + roundest(static_cast<Instant>(length), std::max(static_cast<Instant>(error), least_slack));
}

long double TimeUnits::exact_number_for(Instant instant) const {
    const Instant whole = (instant - origin_) / unit_;
    return static_cast<long double>(whole) +
           static_cast<long double>((instant - origin_) % unit_) / static_cast<long double>(unit_);
}

std::optional<Bytes> TimeUnits::element_for(Instant instant) const {
    const long double number = exact_number_for(instant);
    Bytes element;
    with_number_type(type_, [&]<class Number>(Number) {
        if (number >= static_cast<long double>(std::numeric_limits<Number>::lowest()) &&
            number <= static_cast<long double>(std::numeric_limits<Number>::max())) {
            element = bytes_of(static_cast<Number>(number));
        }
    });
    return !element.empty() && instant_of(element) == instant ? std::optional(element) : std::nullopt;
}

std::string TimeUnits::text(Instant instant) const {
    return epoch_.calendar ? date_text(instant, *epoch_.calendar) : fmt::format("{}", number_for(instant));
}

}  // namespace muster::array
