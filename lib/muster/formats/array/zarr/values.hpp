#pragma once

// Types, fill values and single values as Zarr's JSON spells them, both ways.

#include <muster/array/model.hpp>
#include <muster/base/text/json_writer.hpp>
#include <muster/formats/array/zarr/json.hpp>

namespace muster::formats::zarr {

constexpr std::string_view metadata_name = "zarr.json";

/// The files in which Zarr 2 has the same.
namespace zarr2 {
constexpr std::string_view array = ".zarray";
constexpr std::string_view group = ".zgroup";
constexpr std::string_view attributes = ".zattrs";
constexpr std::string_view consolidated = ".zmetadata";
}  // namespace zarr2

constexpr bool is_metadata(std::string_view name, int version) {
    return version == 3 ? name == metadata_name
                        : name == zarr2::array || name == zarr2::group || name == zarr2::attributes ||
                              name == zarr2::consolidated;
}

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
