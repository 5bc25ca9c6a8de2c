#include <muster/base/text/parse.hpp>

#include <muster/base/fail.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace muster {

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    while (true) {
        const std::size_t end = text.find_first_of(separators);
        parts.push_back(text.substr(0, end));
        if (end == std::string_view::npos) {
            return parts;
        }
        text.remove_prefix(end + 1);
    }
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return lower;
}

std::string_view without_byte_order_mark(std::string_view text) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

std::optional<std::int64_t> to_integer(std::string_view text) {
    text = trim(text);
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::int64_t parse_integer(std::string_view text, std::string_view what, std::int64_t least, std::int64_t most) {
    const std::optional<std::int64_t> value = to_integer(text);
    if (!value) {
        fail(Fault::usage, "{}: '{}' is not a whole number that fits 64 bits", what, text);
    }
    if (*value < least) {
        fail(Fault::usage, "{}: {} is too small; the least is {}", what, *value, least);
    }
    if (*value > most) {
        fail(Fault::usage, "{}: {} is too large; the most is {}", what, *value, most);
    }
    return *value;
}

std::size_t parse_choice(std::string_view text, std::string_view what,
                         std::initializer_list<std::string_view> choices) {
    const auto* found = std::ranges::find(choices, lower_case(trim(text)));
    if (found == choices.end()) {
        fail(Fault::usage, "{}: '{}' is none of {}", what, text, fmt::join(choices.begin(), choices.end(), ", "));
    }
    return static_cast<std::size_t>(found - choices.begin());
}

std::uint64_t parse_size(std::string_view text, std::string_view what) {
    const std::string lower = lower_case(trim(text));
    double number = -1;
    const char* end = std::from_chars(lower.data(), lower.data() + lower.size(), number).ptr;
    std::string_view unit = trim(end);
    if (const std::size_t power = std::string_view("kmgt").find(unit.substr(0, 1));
        !unit.empty() && power != std::string_view::npos) {
        number = std::ldexp(number, 10 * static_cast<int>(power + 1));
        unit.remove_prefix(unit.substr(1).starts_with('i') ? 2 : 1);
    }
    const bool in_range = number >= 0 && number < 0x1p63;
    if (!in_range || (!unit.empty() && unit != "b")) {
        fail(Fault::usage, "{}: '{}' is not a size, such as 4096, 512M or 1.5G", what, text);
    }
    return static_cast<std::uint64_t>(number);
}

}  // namespace muster
