#pragma once

// What an array's zarr.json or .zarray says of its cells.

#include <muster/formats/array/zarr/codecs.hpp>
#include <muster/formats/array/zarr/data_type.hpp>
#include <muster/formats/array/zarr/written_files.hpp>

namespace muster::formats::zarr {

/// In bytes, before compression.
constexpr std::int64_t largest_chunk = std::int64_t{1} << 31U;

struct Sharding {
    array::Coords shape;
    std::vector<Codec> index_codecs;
    bool index_is_first = false;
};

struct StoredArray {
    std::string folder;
    /// Its path in the store, which is empty for the root.
    std::string node;
    /// Of Zarr: 2 or 3.
    int version = 3;
    /// Of its variable: the same, but a root is called after its folder.
    std::string path;
    DataType data_type;
    array::Coords shape;
    /// The inner one, if there are shards.
    array::Coords chunk;
    std::optional<Sharding> sharding;
    /// A chunk's axes, from the slowest to the fastest. Empty for C order.
    array::Coords axis_order;
    std::vector<Codec> codecs;
    /// A chunk's file is named by its position, after "c" unless the keys are those of Zarr 2.
    bool has_old_keys = false;
    char separator = '/';
    /// What a chunk that has no file reads as.
    Bytes fill;
    /// One for each axis; some may be empty.
    std::vector<std::string> axis_names;
    /// The same, each as JSON. Nothing if the array has no `dimension_names`.
    std::optional<std::vector<std::string>> axis_texts;
    std::vector<array::Attribute> attributes;
    /// Only if muster wrote it.
    std::optional<WrittenFiles> written;

    [[nodiscard]] const array::ElementType& type() const { return data_type.stored.type; }
    [[nodiscard]] const array::Coords& file_shape() const { return sharding ? sharding->shape : chunk; }
};

/// Both leave out the array's place, attributes and axis names. They throw `Unsupported`, `Malformed` or
/// `simdjson_error`.
[[nodiscard]] StoredArray read_array(Json node);
[[nodiscard]] StoredArray read_zarr2_array(Json node);

using Keys = std::initializer_list<std::string_view>;
/// Those that are not `known`. Throws if a key comes twice: simdjson would take the first, and Python the last.
[[nodiscard]] std::vector<simdjson::dom::key_value_pair> other_members(simdjson::dom::object object, Keys known);

}  // namespace muster::formats::zarr
