#include <muster/base/text/characters.hpp>
#include <muster/base/text/escape.hpp>

#include <algorithm>
#include <cstdint>

namespace muster {
namespace {

void append_hex(std::string& out, std::string_view prefix, std::uint8_t byte) {
    constexpr std::string_view digits = "0123456789abcdef";
    out += prefix;
    out += digits[byte >> 4U];
    out += digits[byte & 0xFU];
}

// Also those that override the direction of the text after them, and the line and paragraph separators.
bool is_control(std::int32_t code) {
    return (code < 0x20 && code != '\n') || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

struct Rules {
    std::string_view specials;  // characters with an escape of their own
    std::string_view letters;   // what follows the backslash for each
    bool is_json = false;
};

void append_escaped(std::string& out, std::string_view text, const Rules& rules) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '\\' && c != '"'; };
    while (true) {
        const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(text, is_plain) - text.begin());
        out += text.substr(0, plain);
        text.remove_prefix(plain);
        if (text.empty()) {
            return;
        }
        const Character first(text);
        const std::string_view bytes = text.substr(0, first.size);
        if (const std::size_t special = rules.specials.find(text[0]); special != std::string_view::npos) {
            out += '\\';
            out += rules.letters[special];
        } else if (first.code < 0) {
            append_hex(out, rules.is_json ? "\\\\x" : "\\x", text[0]);
        } else if (!is_control(first.code)) {
            out += bytes;
        } else if (rules.is_json) {
            append_hex(out, "\\u", static_cast<std::uint8_t>(first.code >> 8));
            append_hex(out, "", static_cast<std::uint8_t>(first.code));
        } else {
            std::ranges::for_each(bytes, [&](char byte) { append_hex(out, "\\x", byte); });
        }
        text.remove_prefix(first.size);
    }
}

}  // namespace

bool has_doubled_quotes(std::string_view text) {
    if (text.size() < 4 || !text.starts_with('"') || !text.ends_with('"')) {
        return false;
    }
    const std::string_view inner = text.substr(1, text.size() - 2);
    for (std::size_t at = inner.find('"'); at != std::string_view::npos; at = inner.find('"', at + 2)) {
        if (inner.substr(at + 1, 1) != "\"") {
            return false;
        }
    }
    return inner.find('"') != std::string_view::npos;
}

void append_tsv_text(std::string& out, std::string_view text) {
    if (has_doubled_quotes(text)) {
        out += "\\x22";
        text.remove_prefix(1);
    }
    append_escaped(out, text, {.specials = "\t\n\r\\", .letters = "tnr\\"});
}

void append_json_string(std::string& out, std::string_view text) {
    out += '"';
    append_escaped(out, text, {.specials = "\t\n\r\\\"", .letters = "tnr\\\"", .is_json = true});
    out += '"';
}

std::string printable(std::string_view text) {
    std::string out;
    append_escaped(out, text, {.specials = "", .letters = ""});
    return out;
}

std::string printable_line(std::string_view text) {
    std::string out;
    append_escaped(out, text, {.specials = "\n", .letters = "n"});
    return out;
}

void append_csv_text(std::string& out, std::string_view text) {
    const std::size_t first = text.find_first_not_of('\'');
    const bool formula = first != std::string_view::npos && text.substr(first, 1).find_first_of("=+-@\t\r\n") == 0;
    // Semicolons and tabs too, since spreadsheets in some countries split on them.
    const bool quoted =
        text.find_first_of(",;\"\t\r\n") != std::string_view::npos || text.starts_with(' ') || text.ends_with(' ');
    out += quoted ? "\"" : "";
    out += formula ? "'" : "";
    for (const char c : text) {
        out.append(c == '"' ? 2 : 1, c);
    }
    out += quoted ? "\"" : "";
}

}  // namespace muster
