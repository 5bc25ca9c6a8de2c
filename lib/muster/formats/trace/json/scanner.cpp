#include <muster/formats/trace/json/scanner.hpp>

namespace muster::formats::json {

using Verdict = Scan::Verdict;

// Returns the place of the closing quote, or the size of `text`.
std::size_t Scanner::pass_string(std::string_view text, std::size_t at) {
    for (; at < text.size(); ++at) {
        if (state_ == State::escape) {
            state_ = State::string;
        } else if (text[at] == '\\') {
            state_ = State::escape;
        } else if (text[at] == '"') {
            state_ = State::after_string;
            break;
        }
    }
    return at;
}

Scan Scanner::scan(std::string_view text, std::size_t at) {
    for (; at < text.size(); ++at) {
        if (state_ == State::string || state_ == State::escape) {
            at = pass_string(text, at);
            continue;
        }
        const char c = text[at];
        if (is_space(c)) {
            continue;
        }
        const bool closes = c == '}' || c == ']';
        const bool separates = closes || c == ',' || c == ':';
        if (state_ == State::after_string && !separates) {
            return {Verdict::broken, at};
        }
        state_ = c == '"' ? State::string : State::outside;
        if (separates && depth_ == 0) {
            return {Verdict::whole, at};
        }
        if (c == '{' || c == '[') {
            ++depth_;
        } else if (closes && --depth_ == 0) {
            return {Verdict::whole, at + 1};
        }
    }
    return {Verdict::unfinished, text.size()};
}

Key scan_key(std::string_view text, std::size_t at) {
    if (at < text.size() && text[at] != '"') {
        return {.scan = {Verdict::broken, at}};
    }
    const Scan key = Scanner().scan(text, at);
    if (!key.is_whole()) {
        return {.scan = key};
    }
    if (text[key.end] != ':') {
        return {.scan = {Verdict::broken, key.end}};
    }
    const std::string_view quoted = without_trailing_spaces(text.substr(at, key.end - at));
    const std::size_t value = skip_spaces(text, key.end + 1);
    return {.scan = {value < text.size() ? Verdict::whole : Verdict::unfinished, value},
            .text = quoted.substr(1, quoted.size() - 2)};
}

}  // namespace muster::formats::json
