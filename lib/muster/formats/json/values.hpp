#pragma once

// JSON values as a trace's typed attributes. Faults in the JSON are thrown as `simdjson::simdjson_error`.

#include <muster/formats/json/scanner.hpp>
#include <muster/trace/attributes.hpp>

#include <simdjson.h>

namespace muster::formats::json {

/// The narrowest of int64, uint64 and double that holds the number in `text`. Nothing if it is no number, or is an
/// integer that none of them holds.
[[nodiscard]] std::optional<trace::AttributeValue> number_in(std::string_view text);

/// Takes Python's NaN and Infinity, and C's nan and inf, for numbers.
[[nodiscard]] simdjson::ondemand::json_type type_of(simdjson::ondemand::value& value);

/// A number's own digits, which no double has rounded.
[[nodiscard]] inline std::string_view token_of(simdjson::ondemand::value& value) {
    return without_trailing_spaces(value.raw_json_token());
}

/// A string, which is copied only if it has escapes.
[[nodiscard]] inline std::string_view string_of(simdjson::ondemand::value& value) {
    const std::string_view token = token_of(value);
    if (token.find('\\') != std::string_view::npos) {
        return value.get_string();
    }
    return {value.get_raw_json_string().value().raw(), token.size() - 2};
}

/// The same for a key. Call it before the value is read.
[[nodiscard]] inline std::string_view key_of(simdjson::ondemand::field& member) {
    const char* const first = member.key().raw();
    const char* last = first;
    while (*last != '"' && *last != '\\') {
        ++last;
    }
    return *last == '"' ? std::string_view(first, last) : member.unescaped_key().value();
}

/// Throws `Malformed`, with the cause in a user's words.
[[noreturn]] void throw_malformed(const simdjson::simdjson_error& error);

void add_value(trace::Attributes& attributes, std::string_view key, simdjson::ondemand::value value,
               unsigned depth = 1);
void add_members(trace::Attributes& attributes, simdjson::ondemand::object object, unsigned depth = 1);

}  // namespace muster::formats::json
