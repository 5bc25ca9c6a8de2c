#pragma once

// What a store's zarr.json files say.

#include <muster/array/variable.hpp>
#include <muster/base/context.hpp>
#include <muster/formats/zarr/codecs.hpp>

#include <optional>

namespace muster::formats::zarr {

struct Sharding {
    array::Coords shape;
    std::vector<Codec> index_codecs;
    bool index_is_first = false;
};

struct StoredArray {
    std::string folder;
    /// In the store.
    std::string path;
    array::StoredType stored;
    array::Coords shape;
    /// The inner one, if there are shards.
    array::Coords chunk;
    std::optional<Sharding> sharding;
    std::vector<Codec> codecs;
    /// A chunk's file is named by its position, after "c" unless the keys are those of Zarr 2.
    bool has_old_keys = false;
    char separator = '/';
    /// What a chunk that has no file reads as.
    Bytes fill;
    /// One for each axis; some may be empty.
    std::vector<std::string> axis_names;
    std::vector<array::Attribute> attributes;
};

struct StoreMetadata {
    std::vector<StoredArray> arrays;
    /// Those of inner groups are named "GROUP/NAME".
    std::vector<array::Attribute> attributes;
};

/// Reads the node in `folder` and all below it. Throws on codecs and types that muster lacks.
[[nodiscard]] StoreMetadata read_metadata(const Context& context, const std::string& folder);

}  // namespace muster::formats::zarr
