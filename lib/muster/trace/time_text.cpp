#include <muster/trace/time_text.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/wide.hpp>

#include <algorithm>
#include <array>

namespace muster::trace {
namespace {

constexpr const char* time_hint = "a time is seconds, or has a unit: 1.5, 250ms, -3us, 40ns; it may reach 292 years";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// `digits` may have one point among them, and the first stands for 10 to the `power`.
std::optional<UnsignedWide> rounded_value(std::string_view digits, std::int64_t power, unsigned factor) {
    constexpr UnsignedWide too_large = UnsignedWide{1} << 100U;
    // So many digits below the unit are kept exactly, and the others only tell a tie from more.
    constexpr std::int64_t guard_digits = 6;
    constexpr std::uint64_t unit = 1'000'000;
    UnsignedWide value = 0;
    bool has_more = false;
    for (const char c : digits) {
        if (c == '.') {
            continue;
        }
        if (power-- < -guard_digits) {
            has_more = has_more || c != '0';
        } else if (value = value * 10 + static_cast<unsigned>(c - '0'); value > too_large) {
            return std::nullopt;
        }
    }
    for (; value != 0 && power >= -guard_digits; --power) {
        if (value *= 10; value > too_large) {
            return std::nullopt;
        }
    }
    value *= factor;
    const UnsignedWide whole = value / unit;
    const auto rest = static_cast<std::uint64_t>(value - whole * unit);
    return whole + static_cast<unsigned>(rest > unit / 2 || (rest == unit / 2 && (has_more || whole % 2 == 1)));
}

std::optional<std::int64_t> scaled(std::string_view text, int power, unsigned factor) {
    constexpr std::int64_t largest_exponent = 9999;
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
    const auto digits_from = [&](std::size_t at) {
        return static_cast<std::size_t>(std::find_if_not(text.begin() + at, text.end(), is_digit) - text.begin());
    };
    const std::size_t point = digits_from(0);
    const std::size_t end = text.substr(point).starts_with('.') ? digits_from(point + 1) : point;
    std::optional<std::int64_t> exponent = 0;
    if (end < text.size()) {
        // Fortran writes a D.
        exponent = text.find_first_of("eEdD") == end ? to_integer(text.substr(end + 1)) : std::nullopt;
    }
    if (end == (end > point ? 1U : 0U) || !exponent || *exponent < -largest_exponent || *exponent > largest_exponent) {
        return std::nullopt;
    }
    const std::optional<UnsignedWide> size =
        rounded_value(text.substr(0, end), static_cast<std::int64_t>(point) - 1 + *exponent + power, factor);
    if (!size || *size > (negative ? distance(earliest_time, 0) : distance(0, latest_time))) {
        return std::nullopt;
    }
    return static_cast<std::int64_t>(negative ? 0 - *size : *size);
}

}  // namespace

std::optional<std::int64_t> scaled_decimal(std::string_view text, int power) { return scaled(text, power, 1); }

std::optional<Time> to_time(std::string_view text) {
    struct Unit {
        std::string_view name;
        int power;
        unsigned factor;
    };
    static constexpr std::array<Unit, 8> units{{{"ns", 0, 1},
                                                {"us", 3, 1},
                                                {"\u00b5s", 3, 1},
                                                {"\u03bcs", 3, 1},
                                                {"ms", 6, 1},
                                                {"s", 9, 1},
                                                {"min", 9, 60},
                                                {"h", 9, 3600}}};
    text = trim(text);
    if (!text.empty() && !is_digit(text.back())) {
        const std::string lower = lower_case(text);
        for (const Unit& unit : units) {
            if (lower.ends_with(unit.name)) {
                return scaled(trim(text.substr(0, text.size() - unit.name.size())), unit.power, unit.factor);
            }
        }
    }
    return scaled_decimal(text, 9);
}

Time parse_time(std::string_view text, std::string_view what) {
    const std::optional<Time> time = to_time(text);
    if (!time) {
        throw Error(Fault::usage, fmt::format("{}: '{}' is not a time", what, text), time_hint);
    }
    return *time;
}

Time Moment::resolve(Time start, Time end) const {
    if (anchor == Anchor::zero) {
        return offset;
    }
    const std::optional<Time> time = checked_sum(anchor == Anchor::start ? start : end, offset);
    if (!time) {
        fail(Fault::limit, "{}: overflows, since times reach 292 years either side of 0", typed);
    }
    return *time;
}

Moment parse_moment(std::string_view text, std::string_view what) {
    Moment moment{.typed = fmt::format("{} {}", what, text)};
    const std::string lower = lower_case(trim(text));
    if (!lower.starts_with("start") && !lower.starts_with("end")) {
        moment.offset = parse_time(text, what);
        return moment;
    }
    moment.anchor = lower.starts_with("start") ? Moment::Anchor::start : Moment::Anchor::end;
    std::string rest = lower.substr(moment.anchor == Moment::Anchor::start ? 5 : 3);
    std::erase(rest, ' ');
    const std::optional<Time> offset = rest.find_first_of("+-") == 0 ? to_time(rest) : std::nullopt;
    if (!rest.empty() && !offset) {
        throw Error(Fault::usage, fmt::format("{}: '{}' is not a time", what, text), "write start+10ms or end-1s");
    }
    moment.offset = offset.value_or(0);
    return moment;
}

}  // namespace muster::trace
