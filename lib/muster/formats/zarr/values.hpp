#pragma once

// Types, fill values and attributes as Zarr's JSON spells them, both ways.

#include <muster/array/variable.hpp>
#include <muster/base/json_writer.hpp>

#include <simdjson.h>

#include <optional>

namespace muster::formats::zarr {

using Json = simdjson::dom::element;

constexpr std::string_view metadata_name = "zarr.json";
/// Lists, as "NAME:TYPE", the attributes whose types JSON alone does not give.
constexpr std::string_view types_mark = "muster_types";

[[nodiscard]] bool holds(const array::ElementType& type);
[[nodiscard]] bool is_utf8(std::string_view text);

void write_type(JsonWriter& json, const array::ElementType& type);
/// Nothing for a type that muster lacks.
[[nodiscard]] std::optional<array::ElementType> read_type(Json json);

/// An array's `fill_value`. Empty stands for zeros.
void write_fill(JsonWriter& json, const array::ElementType& type, ByteView element);
/// Throws `Malformed` if it is no value of the type.
[[nodiscard]] Bytes read_fill(Json json, const array::ElementType& type);

/// An object. `owner` is the type of the array that has them, in which xarray wants `_FillValue`; nothing for a group.
/// Returns the names of those that it leaves out.
[[nodiscard]] std::vector<std::string> write_attributes(JsonWriter& json,
                                                        const std::vector<array::Attribute>& attributes,
                                                        const std::optional<array::ElementType>& owner);
/// What is neither a number, a text, a boolean nor a list of one of these becomes its JSON text.
[[nodiscard]] std::vector<array::Attribute> read_attributes(simdjson::dom::object object,
                                                            const std::optional<array::ElementType>& owner);

/// Makes strict JSON of Python's, whose bare NaN and Infinity `read_attributes` then still takes for numbers.
[[nodiscard]] std::string quote_bare_numbers(std::string_view text);

}  // namespace muster::formats::zarr
