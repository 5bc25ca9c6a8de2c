#include <muster/formats/array/zarr/json.hpp>

#include <muster/base/text/escape.hpp>

#include <fmt/format.h>

#include <charconv>

namespace muster::formats::zarr {
namespace {

struct Token {
    std::size_t size = 1;
    bool is_held = false;
};

template <class Integer>
bool is_whole(std::string_view digits, Integer& number, int base = 10) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
    return error == std::errc() && end == digits.data() + digits.size();
}

// One that begins with a NUL is held too, or it would be taken for a token. One that is broken is left to the parser.
Token string_token(std::string_view text) {
    constexpr unsigned first_half = 0xD800 >> 10U;
    constexpr unsigned second_half = 0xDC00 >> 10U;
    bool is_held = text.starts_with(R"("\u0000)");
    bool is_sound = true;
    bool is_in_pair = false;
    for (std::size_t at = 1; at < text.size(); ++at) {
        const char first = text[at];
        unsigned code = 0;
        if (text.substr(at).starts_with("\\u")) {
            is_sound = is_sound && is_whole(text.substr(at + 2, 4), code, 16);
            at += 5;
        } else if (first == '\\') {
            is_sound = text.substr(++at, 1).find_first_of(R"("\/bfnrt)") == 0 && is_sound;
        }
        is_sound = is_sound && static_cast<unsigned char>(first) >= ' ';
        is_held = is_held || is_in_pair != (code >> 10U == second_half);
        is_in_pair = code >> 10U == first_half;
        if (first == '"') {
            return {.size = at + 1, .is_held = is_held && is_sound && is_utf8(text.substr(0, at))};
        }
    }
    return {.size = text.size()};
}

Token next_token(std::string_view text) {
    if (text.starts_with('"')) {
        return string_token(text);
    }
    const std::string_view word = text.substr(0, std::max<std::size_t>(text.find_first_of("{}[]:,\" \t\r\n"), 1));
    const std::string_view digits = word.substr(word.starts_with('-') ? 1 : 0);
    std::int64_t as_signed = 0;
    std::uint64_t as_unsigned = 0;
    const bool is_vast = !digits.empty() && !digits.starts_with('0') &&
                         digits.find_first_not_of("0123456789") == std::string_view::npos &&
                         !is_whole(word, as_signed) && !is_whole(word, as_unsigned);
    return {.size = word.size(), .is_held = is_vast || word == "NaN" || digits == "Infinity"};
}

void append_string(std::string& out, std::string_view text) {
    if (const std::optional<std::string_view> token = held_token(text)) {
        out += *token;
    } else {
        append_json_string(out, text);
    }
}

void append(std::string& out, Json json);

void append(std::string& out, simdjson::dom::key_value_pair member) {
    append_string(out, member.key);
    append(out += ':', member.value);
}

template <class Items>
void append_all(std::string& out, char open, Items items, char close) {
    out += open;
    bool is_first = true;
    for (const auto item : items) {
        append(out.append(std::exchange(is_first, false) ? 0 : 1, ','), item);
    }
    out += close;
}

void append(std::string& out, Json json) {
    if (json.is_object()) {
        append_all(out, '{', simdjson::dom::object(json), '}');
    } else if (json.is_array()) {
        append_all(out, '[', simdjson::dom::array(json), ']');
    } else if (json.is_string()) {
        append_string(out, std::string_view(json));
    } else if (json.type() == simdjson::dom::element_type::DOUBLE) {
        const std::string digits = fmt::format("{}", static_cast<double>(json));
        out += digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
    } else {
        out += simdjson::minify(json);
    }
}

}  // namespace

JsonDocument::JsonDocument(std::string_view text) {
    std::string strict;
    while (!text.empty()) {
        const Token token = next_token(text);
        if (token.is_held) {
            append_json_string(strict, std::string(1, '\0').append(text.substr(0, token.size)));
        } else {
            strict += text.substr(0, token.size);
        }
        text.remove_prefix(token.size);
    }
    simdjson::dom::parser parser;
    if (const simdjson::error_code error = parser.parse_into_document(document_, strict).error()) {
        throw simdjson::simdjson_error(error);
    }
}

std::optional<std::string_view> held_token(std::string_view text) {
    return text.starts_with('\0') ? std::optional(text.substr(1)) : std::nullopt;
}

std::optional<std::string_view> held_token(Json json) {
    return json.is_string() ? held_token(std::string_view(json)) : std::nullopt;
}

std::string json_text(Json json) {
    std::string text;
    append(text, json);
    return text;
}

std::string member_text(simdjson::dom::key_value_pair member) {
    std::string text;
    append(text, member);
    return text;
}

std::string json_string(std::string_view text) {
    std::string quoted;
    append_json_string(quoted, text);
    return quoted;
}

std::vector<Json> items_of(Json json) {
    if (!json.is_array()) {
        return {json};
    }
    std::vector<Json> items;
    for (const Json item : simdjson::dom::array(json)) {
        items.push_back(item);
    }
    return items;
}

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace muster::formats::zarr
