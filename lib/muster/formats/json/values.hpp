#pragma once

// JSON values as a trace's typed attributes. Faults in the JSON are thrown as `simdjson::simdjson_error`.

#include <muster/trace/attributes.hpp>

#include <simdjson.h>

namespace muster::formats::json {

/// The narrowest of int64, uint64 and double that holds the number in `text`. Nothing if it is no number, or is an
/// integer that none of them holds.
[[nodiscard]] std::optional<trace::AttributeValue> number_in(std::string_view text);

/// Takes Python's NaN and Infinity for numbers.
[[nodiscard]] simdjson::ondemand::json_type type_of(simdjson::ondemand::value& value);

/// A number's own digits, which no double has rounded.
[[nodiscard]] std::string_view token_of(simdjson::ondemand::value& value);

void add_value(trace::Attributes& attributes, std::string_view key, simdjson::ondemand::value value,
               unsigned depth = 1);
void add_members(trace::Attributes& attributes, simdjson::ondemand::object object, unsigned depth = 1);

}  // namespace muster::formats::json
