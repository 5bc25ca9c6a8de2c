#include <muster/formats/trace/json/mending.hpp>

#include <charconv>
#include <optional>

namespace muster::formats::json {
namespace {

// Of the escape "\uXXXX" that starts at `at`.
std::optional<unsigned> code_unit_at(std::string_view text, std::size_t at) {
    if (at + 6 > text.size() || text.substr(at, 2) != "\\u") {
        return std::nullopt;
    }
    unsigned unit = 0;
    const char* const end = text.data() + at + 6;
    return std::from_chars(text.data() + at + 2, end, unit, 16).ptr == end ? std::optional(unit) : std::nullopt;
}

}  // namespace

std::string with_lone_surrogates_as_text(std::string_view json) {
    constexpr unsigned high = 0xD800;
    constexpr unsigned low = 0xDC00;
    const auto half_at = [&](std::size_t at) { return code_unit_at(json, at).value_or(0) & 0xFC00U; };
    std::string out;
    for (std::size_t at = 0, size = 0; at < json.size(); at += size) {
        size = json[at] == '\\' ? 2 : 1;
        if (const unsigned half = size == 2 ? half_at(at) : 0; half == high && half_at(at + 6) == low) {
            size = 12;
        } else if (half == high || half == low) {
            out += '\\';
        }
        out += json.substr(at, size);
    }
    return out;
}

std::string with_bare_backslashes_escaped(std::string_view json) {
    std::string out;
    for (std::size_t at = 0; at < json.size();) {
        if (out += json[at]; json[at++] != '"') {
            continue;
        }
        bool is_bare = false;
        std::size_t end = at;
        for (; end < json.size() && json[end] != '"'; ++end) {
            if (json[end] == '\\' && ++end < json.size()) {
                is_bare = is_bare || (std::string_view("\"\\/bfnrt").find(json[end]) == std::string_view::npos &&
                                      !code_unit_at(json, end - 1));
            }
        }
        for (; at <= end && at < json.size(); ++at) {
            const bool escapes_quote = at + 1 < end && json.substr(at, 2) == "\\\"";
            out.append(is_bare && json[at] == '\\' && !escapes_quote ? 2 : 1, json[at]);
        }
    }
    return out;
}

}  // namespace muster::formats::json
