#include <muster/formats/trace/json/values.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/number_text.hpp>

#include <array>
#include <charconv>

namespace muster::formats::json {
namespace {

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<trace::AttributeValue> number_in(std::string_view text) {
    text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
    if (const auto number = text == "-0" ? std::nullopt : whole_text_as<std::int64_t>(text)) {
        return *number;
    }
    if (const auto number = whole_text_as<std::uint64_t>(text)) {
        return *number;
    }
    const std::optional<double> real = whole_text_as<double>(text);
    if (real && text.find_first_not_of("-0123456789") == std::string_view::npos) {
        std::string again;
        append_number(again, *real);
        return again == text ? real : std::nullopt;
    }
    return real;
}

simdjson::ondemand::json_type type_of(simdjson::ondemand::value& value) {
    const std::string_view token = value.raw_json_token();
    return token.starts_with("NaN") || token.starts_with("Infinity") || token.starts_with("inf")
               ? simdjson::ondemand::json_type::number
               : value.type().value();
}

void throw_malformed(const simdjson::simdjson_error& error) {
    switch (error.error()) {
        case simdjson::MEMALLOC:
            throw std::bad_alloc();
        case simdjson::UTF8_ERROR:
            malformed("a string is not UTF-8");
        case simdjson::UNESCAPED_CHARS:
            malformed("a string has a control character that is not escaped");
        case simdjson::STRING_ERROR:
            malformed("a string has a backslash that starts no valid escape");
        default:
            malformed("invalid JSON");
    }
}

void add_value(trace::Attributes& attributes, std::string_view key, simdjson::ondemand::value value, unsigned depth) {
    using simdjson::ondemand::json_type;
    const json_type type = type_of(value);
    if (type == json_type::string) {
        attributes.add(key, string_of(value));
    } else if (type == json_type::boolean) {
        attributes.add(key, bool(value.get_bool()));
    } else if (type == json_type::null && token_of(value) == "null") {
        attributes.add(key, std::monostate());
    } else if (type == json_type::object || type == json_type::array) {
        if (depth >= trace::max_attribute_depth) {
            malformed("attributes nest deeper than the limit of {}", trace::max_attribute_depth);
        }
        // Kept, since profiles have several short lists for each event.
        thread_local std::array<trace::Attributes, trace::max_attribute_depth> at_depth;
        trace::Attributes& inner = at_depth[depth];
        inner.clear();
        if (type == json_type::object) {
            add_members(inner, value.get_object(), depth + 1);
        } else {
            for (auto item : value.get_array()) {
                add_value(inner, "", item.value(), depth + 1);
            }
        }
        attributes.add(key, trace::NestedAttributes{.is_list = type == json_type::array, .bytes = inner});
    } else {
        // Digits that no type holds stay text.
        const std::string_view token = token_of(value);
        attributes.add(key, number_in(token).value_or(token));
    }
}

void add_members(trace::Attributes& attributes, simdjson::ondemand::object object, unsigned depth) {
    for (auto result : object) {
        simdjson::ondemand::field& member = member_in(result);
        const std::string_view key = key_of(member);
        add_value(attributes, key, member.value(), depth);
    }
}

}  // namespace muster::formats::json
