#pragma once

// Finds where JSON values end, so that a document of any size can be given to the parser in pieces.

#include <cstdint>
#include <string_view>

namespace muster::formats::json {

constexpr bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

/// The first place from `at` on that holds no white space, or the size of `text`.
constexpr std::size_t skip_spaces(std::string_view text, std::size_t at) {
    while (at < text.size() && is_space(text[at])) {
        ++at;
    }
    return at;
}

constexpr std::string_view without_trailing_spaces(std::string_view text) {
    while (!text.empty() && is_space(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

struct Scan {
    /// A value is broken if one of its strings runs into something else, as after a quote that was not escaped.
    enum class Verdict : std::uint8_t { whole, unfinished, broken };

    Verdict verdict;
    /// Where the scan stopped.
    std::size_t end;

    [[nodiscard]] bool is_whole() const { return verdict == Verdict::whole; }
    [[nodiscard]] bool is_unfinished() const { return verdict == Verdict::unfinished; }
};

/// Follows the strings and brackets of one value. A whole value may still be invalid.
class Scanner {
public:
    /// Starts inside `depth` brackets.
    explicit Scanner(std::size_t depth = 0) : depth_(depth) {}

    /// An unfinished value may be continued with the text that follows.
    [[nodiscard]] Scan scan(std::string_view text, std::size_t at = 0);

private:
    enum class State : std::uint8_t { outside, string, escape, after_string };

    std::size_t pass_string(std::string_view text, std::size_t at);

    std::size_t depth_;
    State state_ = State::outside;
};

/// An object's member, as far as its colon.
struct Key {
    /// Ends where the value starts.
    Scan scan;
    /// With its escapes left in.
    std::string_view text;
};

/// Of the member that starts at `at`.
[[nodiscard]] Key scan_key(std::string_view text, std::size_t at);

}  // namespace muster::formats::json
