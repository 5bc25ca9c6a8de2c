#pragma once

#include <muster/array/tile_cache.hpp>
#include <muster/formats/zarr/metadata.hpp>

namespace muster::formats::zarr {

/// Finds and decodes the chunks of a store's arrays, each by its first cell. Safe on several threads at once.
class ChunkReader {
public:
    explicit ChunkReader(std::uint64_t index_memory) : indexes_(index_memory) {}

    /// Fills `into` with a whole chunk's cells. Strings are padded to `element_size`.
    void read(const StoredArray& array, const array::Coords& origin, std::size_t element_size, ByteSpan into);
    [[nodiscard]] std::size_t longest_string(const StoredArray& array, const array::Coords& origin);

private:
    /// Passes the bytes under all compression to `use`. False if the store lacks the chunk.
    bool decode_chunk(const StoredArray& array, const array::Coords& origin, const std::function<void(Bytes&)>& use);

    array::TileCache indexes_;
};

}  // namespace muster::formats::zarr
