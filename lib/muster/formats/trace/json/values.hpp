#pragma once

// JSON values as a trace's typed attributes. Faults in the JSON are thrown as `simdjson::simdjson_error`.

#include <muster/formats/trace/json/scanner.hpp>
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

/// Within a string of a parser's padded text. It takes eight bytes at a time, which is all of most keys.
[[nodiscard]] inline const char* find_quote_or_backslash(const char* at) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    const auto first_zero = [](std::uint64_t word) { return (word - ones) & ~word & ones << 7U; };
    for (;; at += sizeof ones) {
        const auto word = load<std::uint64_t>(reinterpret_cast<const std::uint8_t*>(at));
        if (const std::uint64_t found = first_zero(word ^ ones * '"') | first_zero(word ^ ones * '\\'); found != 0) {
            return at + std::countr_zero(found) / 8;
        }
    }
}

/// Of a value that is a string. It is copied only if it has escapes.
[[nodiscard]] inline std::string_view string_of(simdjson::ondemand::value& value) {
    const char* const first = value.raw_json_token().data() + 1;
    const char* const last = find_quote_or_backslash(first);
    if (*last != '"') {
        return value.get_string();
    }
    return {value.get_raw_json_string().value().raw(), last};
}

/// In place: the copy that a conversion makes stalls the processor for a fifth of a parse.
[[nodiscard]] inline simdjson::ondemand::field& member_in(
    simdjson::simdjson_result<simdjson::ondemand::field>& result) {
    if (result.error() != simdjson::SUCCESS) {
        throw simdjson::simdjson_error(result.error());
    }
    return result.value_unsafe();
}

/// Copied only if it has escapes. Call it before the value is read.
[[nodiscard]] inline std::string_view key_of(simdjson::ondemand::field& member) {
    const char* const first = member.key().raw();
    const char* const last = find_quote_or_backslash(first);
    return *last == '"' ? std::string_view(first, last) : member.unescaped_key().value();
}

/// Throws `Malformed`, with the cause in a user's words.
[[noreturn]] void throw_malformed(const simdjson::simdjson_error& error);

void add_value(trace::Attributes& attributes, std::string_view key, simdjson::ondemand::value value,
               unsigned depth = 1);
void add_members(trace::Attributes& attributes, simdjson::ondemand::object object, unsigned depth = 1);

}  // namespace muster::formats::json
