#include <muster/trace/time.hpp>

#include <muster/base/error.hpp>

#include <array>
#include <charconv>
#include <chrono>
#include <cstring>

namespace muster::trace {
namespace {

constexpr auto digit_triples = [] {
    std::array<std::array<char, 4>, 1000> table{};
    for (int n = 0; n < 1000; ++n) {
        table[n] = {static_cast<char>('0' + n / 100), static_cast<char>('0' + n / 10 % 10),
                    static_cast<char>('0' + n % 10)};
    }
    return table;
}();

}  // namespace

Time now() { return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

void throw_overflow(Time time, Time offset) {
    throw Error(Fault::limit, "the time " + seconds_text(time) + " plus " + seconds_text(offset) +
                                  " overflows: times reach 292 years either side of 0");
}

std::optional<Time> from_seconds_exactly(double seconds) {
    if (std::isnan(seconds) || std::fabs(seconds) >= 9'223'372'037.0) {
        return std::nullopt;
    }
    const double whole = std::trunc(seconds);
    const double fraction = seconds - whole;
    const double scaled = fraction * 1e9;
    double nearest = std::nearbyint(scaled);
    // The product may have been rounded onto a tie; its error says from which side.
    if (const double error = std::fma(fraction, 1e9, -scaled); std::fabs(scaled - nearest) == 0.5 && error != 0) {
        nearest = error > 0 ? std::ceil(scaled) : std::floor(scaled);
    }
    return checked_sum(static_cast<Time>(whole) * nanoseconds_per_second, static_cast<Time>(nearest));
}

char* write_duration(char* out, std::uint64_t nanoseconds) {
    constexpr std::size_t most_whole_digits = 11;
    const auto fraction = static_cast<std::uint32_t>(nanoseconds % nanoseconds_per_second);
    out = std::to_chars(out, out + most_whole_digits, nanoseconds / nanoseconds_per_second).ptr;
    *out++ = '.';
    for (const std::uint32_t triple : {fraction / 1'000'000, fraction / 1000 % 1000, fraction % 1000}) {
        std::memcpy(out, digit_triples[triple].data(), 4);
        out += 3;
    }
    return out;
}

char* write_seconds(char* out, Time time, Time origin) {
    *out = '-';
    return time < origin ? write_duration(out + 1, distance(time, origin))
                         : write_duration(out, distance(origin, time));
}

std::string seconds_text(Time time) {
    std::array<char, max_time_text> text{};
    return {text.data(), write_seconds(text.data(), time)};
}

}  // namespace muster::trace
