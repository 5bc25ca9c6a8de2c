#include <muster/base/text/escape.hpp>

#include <algorithm>
#include <cstdint>

namespace muster {
namespace {

// The length of the well-formed UTF-8 sequence of several bytes that starts `text`, or 0.
std::size_t sequence_length(std::string_view text) {
    const auto lead = static_cast<std::uint8_t>(text[0]);
    const std::size_t length = 2 + static_cast<std::size_t>(lead >= 0xE0) + static_cast<std::size_t>(lead >= 0xF0);
    if (lead < 0xC2 || lead > 0xF4 || text.size() < length) {
        return 0;
    }
    std::uint32_t code = lead & (0x7FU >> length);
    for (const char c : text.substr(1, length - 1)) {
        const auto byte = static_cast<std::uint8_t>(c);
        if ((byte & 0xC0U) != 0x80) {
            return 0;
        }
        code = code << 6U | (byte & 0x3FU);
    }
    const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
    return overlong || (code >= 0xD800 && code < 0xE000) || code > 0x10FFFF ? 0 : length;
}

void append_hex(std::string& out, std::string_view prefix, std::uint8_t byte) {
    constexpr std::string_view digits = "0123456789abcdef";
    out += prefix;
    out += digits[byte >> 4U];
    out += digits[byte & 0xFU];
}

// Whether a UTF-8 sequence overrides the direction of the text after it, or is a line or paragraph separator.
bool reorders(std::string_view sequence) {
    return (sequence >= "\xE2\x80\xA8" && sequence <= "\xE2\x80\xAE") ||  // NOLINT(misc-misleading-bidirectional)
           (sequence >= "\xE2\x81\xA6" && sequence <= "\xE2\x81\xA9");    // NOLINT(misc-misleading-bidirectional)
}

struct Rules {
    std::string_view specials;    // characters with an escape of their own
    std::string_view letters;     // what follows the backslash for each
    std::string_view hex_prefix;  // for other control characters and stray bytes
    bool escapes_characters;      // rather than bytes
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
        const auto byte = static_cast<std::uint8_t>(text[0]);
        const std::size_t length = sequence_length(text);
        // U+0080 to U+009F steer terminals as ESC does.
        const bool wide_control = length == 2 && byte == 0xC2 && static_cast<std::uint8_t>(text[1]) < 0xA0;
        if (const std::size_t special = rules.specials.find(text[0]); special != std::string_view::npos) {
            out += '\\';
            out += rules.letters[special];
        } else if (wide_control) {
            if (!rules.escapes_characters) {
                append_hex(out, rules.hex_prefix, byte);
            }
            append_hex(out, rules.hex_prefix, static_cast<std::uint8_t>(text[1]));
        } else if (reorders(text.substr(0, length)) && rules.escapes_characters) {
            const auto bits = [&](std::size_t at) { return static_cast<std::uint8_t>(text[at]) & 0x3FU; };
            append_hex(out, "\\u20", static_cast<std::uint8_t>(bits(1) << 6U | bits(2)));
        } else if (reorders(text.substr(0, length))) {
            for (const char c : text.substr(0, length)) {
                append_hex(out, rules.hex_prefix, static_cast<std::uint8_t>(c));
            }
        } else if (length > 0 || byte == '\\' || byte == '"' || byte == '\n') {
            out += text.substr(0, std::max<std::size_t>(length, 1));
        } else if (rules.escapes_characters && byte >= 0xA0) {
            // As it is written when it has been read back.
            out += static_cast<char>(0xC0U | byte >> 6U);
            out += static_cast<char>(0x80U | (byte & 0x3FU));
        } else {
            append_hex(out, rules.hex_prefix, byte);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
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
    append_escaped(out, text,
                   {.specials = "\t\n\r\\", .letters = "tnr\\", .hex_prefix = "\\x", .escapes_characters = false});
}

void append_json_string(std::string& out, std::string_view text) {
    out += '"';
    append_escaped(out, text,
                   {.specials = "\t\n\r\\\"", .letters = "tnr\\\"", .hex_prefix = "\\u00", .escapes_characters = true});
    out += '"';
}

std::string printable(std::string_view text) {
    std::string out;
    append_escaped(out, text, {.specials = "", .letters = "", .hex_prefix = "\\x", .escapes_characters = false});
    return out;
}

std::string printable_line(std::string_view text) {
    std::string out;
    append_escaped(out, text, {.specials = "\n", .letters = "n", .hex_prefix = "\\x", .escapes_characters = false});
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
