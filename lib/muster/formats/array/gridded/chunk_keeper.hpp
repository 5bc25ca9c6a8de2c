#pragma once

// Steps are read one after the other, so a chunk that spans them is needed again at each. Such chunks may not fit in
// the tile cache together, and a large chunk may not fit at all. Then they wait here, decoded.

#include <muster/array/source.hpp>
#include <muster/array/tile_cache.hpp>
#include <muster/base/memory/store.hpp>

#include <atomic>
#include <condition_variable>
#include <map>

namespace muster::formats {

/// Fills the span with the bytes from that offset on.
using ReadAt = std::function<void(std::uint64_t, ByteSpan)>;

/// Decodes the compressed chunks of any number of arrays within the budget. Safe on several threads at once.
class ChunkKeeper {
public:
    /// What the reads of one array have shown.
    struct History {
        /// The first chunk to be decoded of the latest layer.
        std::atomic<std::int64_t> watched = -1;
        /// The tile cache has let that one go too early.
        std::atomic<bool> is_crowded = false;
    };

    struct Chunk {
        /// Its number is its position among the array's chunks, in C order.
        array::CodedTile tile;
        /// Of the array.
        const array::Coords* shape = nullptr;
        History* history = nullptr;
        /// Decodes it without holding it whole, to be read in whole elements. Null if its codecs do not allow that.
        std::function<ReadAt()> decode_in_pieces;
    };

    explicit ChunkKeeper(const Context& context);
    ChunkKeeper(const ChunkKeeper&) = delete;
    ChunkKeeper& operator=(const ChunkKeeper&) = delete;
    ~ChunkKeeper();

    /// Whether a chunk of this size is too large for the tile cache.
    [[nodiscard]] bool is_large(std::uint64_t size) const { return size > largest_cached_; }
    /// Fills `into`, which lies in the chunk. `ahead` is in the array's coordinates.
    void read(const Chunk& chunk, const array::View& into, const array::ReadAhead& ahead);

private:
    class Kept;
    class Turn;

    [[nodiscard]] bool is_sure_to_crowd(const Chunk& chunk, const array::Box& read, const array::Box& wanted) const;
    void read_through_cache(const Chunk& chunk, const array::View& into, array::TileCache* cache);
    /// Null if there is no room to list one more.
    [[nodiscard]] std::shared_ptr<Kept> find(const Chunk& chunk, std::int64_t taken);

    std::uint64_t largest_cached_;

    std::mutex turn_mutex_;
    std::condition_variable turn_ended_;
    Claim decoding_;

    std::mutex room_mutex_;
    Claim cells_;
    Store store_;
    /// The offsets of the store's pieces that are no longer needed, by their sizes.
    std::map<std::size_t, std::vector<std::uint64_t>> free_pieces_;

    std::mutex list_mutex_;
    Claim list_;
    std::map<array::CodedTile::Key, std::shared_ptr<Kept>> kept_;
};

}  // namespace muster::formats
