#pragma once

// What a store's zarr.json files say.

#include <muster/array/model.hpp>
#include <muster/base/account.hpp>
#include <muster/formats/array/zarr/codecs.hpp>
#include <muster/formats/array/zarr/written_files.hpp>

#include <optional>
#include <set>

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
    /// Of its variable: the same, but a root is called after its folder.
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
    /// The same, each as JSON. Nothing if the array has no `dimension_names`.
    std::optional<std::vector<std::string>> axis_texts;
    std::vector<array::Attribute> attributes;
    /// Only if muster wrote it.
    std::optional<WrittenFiles> written;

    [[nodiscard]] const array::Coords& file_shape() const { return sharding ? sharding->shape : chunk; }
};

struct StoreMetadata {
    std::vector<StoredArray> arrays;
    /// Those of inner groups are named "GROUP/NAME".
    std::vector<array::Attribute> attributes;
    /// The paths of the inner groups.
    std::set<std::string> groups;
    /// Of the store's other files and keys. Not closed.
    Account account;
};

/// Reads the node in `folder` and all below it. A codec, type or extension that muster lacks is `Fault::too_new`.
[[nodiscard]] StoreMetadata read_metadata(const Context& context, const std::string& folder);

}  // namespace muster::formats::zarr
