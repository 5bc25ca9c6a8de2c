#pragma once

#include <muster/array/tile_cache.hpp>
#include <muster/formats/array/zarr/metadata.hpp>

#include <atomic>

namespace muster::formats::zarr {

/// Finds and decodes the chunks of a store's arrays, each by its first cell. Safe on several threads at once.
class ChunkReader {
public:
    explicit ChunkReader(const Context& context) : context_(&context), indexes_(context) {}

    /// Whether the file that would hold the chunk is there. Throws if it has to be, and is not.
    [[nodiscard]] bool has_file(const StoredArray& array, const array::Coords& origin);
    /// Of a whole chunk's cells. Throws if that is too much to hold.
    [[nodiscard]] std::size_t chunk_size(const StoredArray& array, std::size_t element_size) const;
    /// Fills `into` with a whole chunk's cells. Strings are padded to `element_size`.
    void read(const StoredArray& array, const array::Coords& origin, std::size_t element_size, ByteSpan into);
    /// Throws `Unsupported` if the model cannot hold one of the chunk's strings.
    [[nodiscard]] std::size_t longest_string(const StoredArray& array, const array::Coords& origin);

private:
    /// Passes the bytes under all codecs to `use`, and strings as vlen-utf8 has them. False if the store lacks the
    /// chunk.
    bool decode_chunk(const StoredArray& array, const array::Coords& origin, const std::function<void(Bytes&)>& use);

    const Context* context_;
    array::TileCache indexes_;
    std::atomic<bool> has_noted_absence_ = false;
};

}  // namespace muster::formats::zarr
