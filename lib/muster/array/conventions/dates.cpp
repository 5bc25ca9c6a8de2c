#include <muster/array/conventions/dates.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::array {
namespace {

constexpr Instant one_minute = 60 * one_second;
constexpr Instant one_hour = 60 * one_minute;

// Files have the forms of UDUNITS, which are looser than ISO's: fields need no leading zeros.
class DateScanner {
public:
    explicit DateScanner(std::string_view text) : text_(lower_case(trim(text))), rest_(text_) {}

    std::optional<Period> period(Calendar calendar) {
        Date date;
        const int fields = take_date(date);
        const std::optional<std::int64_t> day = day_number(calendar, date);
        if (!day) {
            return std::nullopt;
        }
        Instant begin = *day * one_day;
        Instant length = fields == 3 ? one_day : start_of_month(calendar, date, fields == 1 ? 12 : 1) * one_day - begin;
        if (fields == 3 && (take("t") || take("_") || take(" ")) && is_at_digit()) {
            begin += take_time(length);
        }
        begin -= fields == 3 ? take_zone() : 0;
        return is_sound_ && rest_.empty() ? std::optional(Period{begin, begin + length}) : std::nullopt;
    }

private:
    bool take(std::string_view word) {
        const bool is_there = rest_.starts_with(word);
        rest_ = is_there ? trim(rest_.substr(word.size())) : rest_;
        return is_there;
    }

    [[nodiscard]] std::size_t digits() const { return std::min(rest_.find_first_not_of("0123456789"), rest_.size()); }
    [[nodiscard]] bool is_at_digit() const { return digits() > 0; }

    std::int64_t take_number(std::size_t most_digits, std::int64_t most) {
        const std::size_t count = std::min(digits(), most_digits);
        const std::int64_t number = to_integer(rest_.substr(0, count)).value_or(most + 1);
        rest_.remove_prefix(count);
        is_sound_ = is_sound_ && number <= most;
        return number;
    }

    // Returns how many fields it has.
    int take_date(Date& date) {
        const bool is_negative = take("-");
        const bool is_packed = digits() == 8 && !rest_.substr(8).starts_with('-');
        date.year = take_number(is_packed ? 4 : 9, 999'999'999) * (is_negative ? -1 : 1);
        int fields = 1;
        for (std::int64_t* field : {&date.month, &date.day}) {
            if (is_packed || take("-")) {
                *field = take_number(2, 31);
                ++fields;
            }
        }
        return fields;
    }

    // `length` becomes that of its last field.
    Instant take_time(Instant& length) {
        length = one_hour;
        Instant time = take_number(2, 24) * length;
        while (length > one_second && (take(":") || is_at_digit())) {
            length /= 60;
            time += take_number(2, 59) * length;
        }
        if (length == one_second && take(".")) {
            while (is_at_digit()) {
                const std::int64_t digit = take_number(1, 9);
                time += length > 1 ? digit * (length /= 10) : 0;
            }
        }
        return time;
    }

    Instant take_zone() {
        if (is_at_digit()) {
            return 0;
        }
        rest_ = trim(rest_);
        static_cast<void>(take("utc") || take("gmt") || take("z"));
        const bool is_west = take("-");
        if (!is_west && !take("+") && !is_at_digit()) {
            return 0;
        }
        Instant offset = take_number(digits() == 3 ? 1 : 2, 14) * one_hour;
        offset += take(":") || is_at_digit() ? take_number(2, 59) * one_minute : 0;
        return is_west ? -offset : offset;
    }

    std::string text_;
    std::string_view rest_;
    bool is_sound_ = true;
};

}  // namespace

std::optional<Period> parse_date(std::string_view text, Calendar calendar) {
    return DateScanner(text).period(calendar);
}

std::vector<Period> parse_periods(std::string_view text, Calendar calendar, std::string_view what) {
    constexpr Instant far = Instant{1} << 126U;
    std::vector<Period> periods;
    for (const std::string_view item : split(text, ",")) {
        const std::vector<std::string_view> ends = split(item, "/");
        const auto period_of = [&](std::string_view end) {
            const bool is_open = ends.size() == 2 && (trim(end).empty() || trim(end) == "..");
            const std::optional<Period> period = is_open ? Period{-far, far} : parse_date(end, calendar);
            if (!period || ends.size() > 2) {
                throw Error(Fault::usage,
                            fmt::format("{}: '{}' is not a date of the {} calendar", what,
                                        trim(ends.size() > 2 ? item : end), name_of(calendar)),
                            "dates are written 1990, 1990-02, 1990-02-03 or 1990-02-03T12:00, and a range FIRST/LAST");
            }
            return *period;
        };
        periods.push_back({period_of(ends.front()).begin, period_of(ends.back()).end});
        // "1990/02" would otherwise be from 1990 to the year 2.
        if (periods.back().begin >= periods.back().end) {
            throw Error(Fault::usage, fmt::format("{}: '{}' ends before it begins", what, trim(item)),
                        "a slash makes a range, and a date is written 1990-02-03");
        }
    }
    return periods;
}

std::int64_t day_of(Instant instant) {
    return static_cast<std::int64_t>(instant / one_day) - (instant % one_day < 0 ? 1 : 0);
}

std::string date_text(Instant instant, Calendar calendar) {
    const Date date = date_of(calendar, day_of(instant));
    const Instant time = instant - day_of(instant) * one_day;
    const auto seconds = static_cast<std::int64_t>(time / one_second);
    std::string fraction = fmt::format(".{:018}", static_cast<std::int64_t>(time % one_second));
    fraction.erase(fraction.find_last_not_of(".0") + 1);
    return fmt::format("{}{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}", date.year < 0 ? "-" : "", std::abs(date.year),
                       date.month, date.day, seconds / 3600, seconds / 60 % 60, seconds % 60, fraction);
}

}  // namespace muster::array
