#pragma once

// Types, fill values and single values as Zarr's JSON spells them, both ways.

#include <muster/array/model.hpp>
#include <muster/base/text/json_writer.hpp>
#include <muster/formats/array/zarr/json.hpp>

namespace muster::formats::zarr {

constexpr std::string_view metadata_name = "zarr.json";

[[nodiscard]] bool holds(const array::ElementType& type);

void write_type(JsonWriter& json, const array::ElementType& type);
/// Both give nothing for a type that Zarr or muster lacks. A name is as `ElementType::name` has it.
[[nodiscard]] std::optional<array::ElementType> read_type(Json json);
[[nodiscard]] std::optional<array::ElementType> type_named(std::string_view name);

/// One value of an attribute. A text is read without its padding.
void write_value(JsonWriter& json, const array::ElementType& type, ByteView element);
[[nodiscard]] std::optional<Bytes> read_value(Json json, const array::ElementType& type);

/// The attribute `_FillValue` of an array of numbers.
void write_fill_attribute(JsonWriter& json, const array::ElementType& type, ByteView element);
[[nodiscard]] std::optional<Bytes> read_fill_attribute(Json json, const array::ElementType& type);

/// An array's `fill_value`, as JSON. An empty element stands for zeros.
[[nodiscard]] std::string fill_text(const array::ElementType& type, ByteView element);
[[nodiscard]] std::optional<Bytes> read_fill(Json json, const array::ElementType& type);

}  // namespace muster::formats::zarr
