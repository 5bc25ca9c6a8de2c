#pragma once

// Elements as text, and back. Floats get the fewest digits that read back exactly.

#include <muster/array/model.hpp>
#include <muster/base/table/text_table.hpp>

#include <optional>

namespace muster::array {

/// A complex number is written "1.5-2j", a boolean "true" or "false", and another machine's long double as its bytes
/// in hexadecimal. In JSON, those of them that are not JSON's own are strings.
MUSTER_INTERNAL void write_element(Rows& rows, const ElementType& type, ByteView element);
MUSTER_INTERNAL void write_element(JsonWriter& json, const ElementType& type, ByteView element);
[[nodiscard]] MUSTER_INTERNAL std::string to_text(const ElementType& type, ByteView element);

/// An object with a member for each.
MUSTER_INTERNAL void write_attributes(JsonWriter& json, const std::vector<Attribute>& attributes);

/// Nothing if `type` cannot hold what `text` says. Floats are rounded to the nearest.
[[nodiscard]] MUSTER_INTERNAL std::optional<Bytes> parse_element(std::string_view text, const ElementType& type);

}  // namespace muster::array
