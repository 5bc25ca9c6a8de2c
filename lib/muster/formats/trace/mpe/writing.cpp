#include <muster/formats/trace/mpe/writing.hpp>

namespace muster::formats::mpe {

double seconds_of(const Occurrence& event, Omissions& omissions) {
    constexpr trace::Time always_exact = trace::Time{1} << 50U;
    if (event.time > -always_exact && event.time < always_exact) [[likely]] {
        return static_cast<double>(event.time) / 1e9;
    }
    const auto seconds = static_cast<double>(static_cast<long double>(event.time) / 1e9L);
    const std::optional<trace::Time> read_back = trace::from_seconds(seconds);
    if (read_back != event.time) {
        alter(omissions, {.what = "nanoseconds so far from time 0", .remedy = "rounded"}, event);
    }
    return read_back ? seconds : std::nextafter(seconds, 0.0);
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
