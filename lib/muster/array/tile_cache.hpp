#pragma once

#include <muster/base/buffer.hpp>
#include <muster/base/export.hpp>

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>

namespace muster::array {

/// Decoded tiles that several reads share. A tile goes once all that is wanted of it has been taken, or when it is the
/// least recently used and room is short. Safe on several threads at once.
class MUSTER_API TileCache {
public:
    /// An owner, and its own number for the tile.
    using Key = std::pair<const void*, std::uint64_t>;
    struct Use {
        std::size_t size;
        /// The cells that all reads will take, and those that this one does.
        std::int64_t wanted;
        std::int64_t taken;
    };

    explicit TileCache(std::uint64_t capacity) : capacity_(capacity) {}

    /// Calls `decode` to fill the tile unless it is here.
    [[nodiscard]] std::shared_ptr<Bytes> take(const Key& key, const Use& use,
                                              const std::function<void(ByteSpan)>& decode);

private:
    struct Tile {
        std::mutex decoding;
        bool decoded = false;
        Bytes elements;
    };
    struct Entry {
        Key key;
        std::size_t size;
        std::int64_t cells_left;
        std::shared_ptr<Tile> tile;
    };
    using Position = std::list<Entry>::iterator;

    [[nodiscard]] std::shared_ptr<Tile> claim(const Key& key, const Use& use);
    void drop(Position entry);

    std::uint64_t capacity_;
    std::mutex mutex_;
    std::uint64_t held_ = 0;
    std::list<Entry> by_age_;
    std::map<Key, Position> by_key_;
};

}  // namespace muster::array
