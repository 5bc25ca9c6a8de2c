#include <muster/formats/trace/mpe/writing.hpp>

namespace muster::formats::mpe {

namespace {

constexpr bool is_always_exact(trace::Time time) {
    constexpr trace::Time bound = trace::Time{1} << 50U;
    return time > -bound && time < bound;
}

}  // namespace

double seconds_of(trace::Time time) {
    if (is_always_exact(time)) [[likely]] {
        return static_cast<double>(time) / 1e9;
    }
    const auto seconds = static_cast<double>(static_cast<long double>(time) / 1e9L);
    return trace::from_seconds(seconds) ? seconds : std::nextafter(seconds, 0.0);
}

void check_seconds(const Occurrence& event, Omissions& omissions) {
    if (!is_always_exact(event.time) && trace::from_seconds(seconds_of(event.time)) != event.time) [[unlikely]] {
        alter(omissions, {.what = "nanoseconds so far from time 0", .remedy = "rounded"}, event);
    }
}

double seconds_of(const Occurrence& event, Omissions& omissions) {
    check_seconds(event, omissions);
    return seconds_of(event.time);
}

std::int32_t size_of(const Occurrence& event, Omissions& omissions) {
    if (event.detail.bytes > INT32_MAX) {
        alter(omissions, {.what = "sizes of 2 GiB and more", .remedy = "written as unknown"}, event);
        return trace::unknown;
    }
    return static_cast<std::int32_t>(event.detail.bytes);
}

std::string_view fitted(std::string_view text, std::size_t size) {
    text = text.substr(0, text.find('\0'));
    if (text.size() < size) {
        return text;
    }
    std::size_t end = size - 1;
    while (end + 4 > size && (static_cast<std::uint8_t>(text[end]) & 0xC0U) == 0x80U) {
        --end;
    }
    return text.substr(0, end);
}

std::string_view default_colour(std::size_t number) {
    constexpr std::array<std::string_view, 10> colours{"red",     "blue",   "green",  "yellow", "cyan",
                                                       "magenta", "orange", "purple", "brown",  "pink"};
    return colours[number % colours.size()];
}

}  // namespace muster::formats::mpe
