#pragma once

#include <muster/array/view.hpp>
#include <muster/base/memory/ledger.hpp>

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

namespace muster::array {

class TileCache;

/// A box of cells that can only be decoded whole, in C order.
struct CodedTile {
    /// An owner, and its own number for the tile.
    using Key = std::pair<const void*, std::uint64_t>;

    Key key;
    Box box;
    std::size_t element_size = 1;
    /// The cells that all reads together will take.
    std::int64_t wanted = 0;
    std::function<void(ByteSpan)> decode;

    [[nodiscard]] std::size_t size() const { return volume(box.shape) * element_size; }
};

/// Fills `into`, which lies in the tile, and keeps the tile in `cache` if later reads want more. `cache` may be null.
MUSTER_INTERNAL void read_tile(const CodedTile& tile, const View& into, TileCache* cache);

/// Decoded tiles that several reads share. A tile goes once all that is wanted of it has been taken, or when it is the
/// least recently used and room is short. Safe on several threads at once.
///
/// Tiles that span many steps are read in turn at each, and would all be gone by the next if they do not fit together.
/// So one that comes back keeps only its share of the room, for the steps that come next.
class MUSTER_INTERNAL TileCache {
public:
    /// Takes what room the budget has.
    explicit TileCache(const Context& context) : claim_(context) {}

    void read(const CodedTile& tile, const View& into);

private:
    /// A tile's bytes from `start` on.
    struct Stretch {
        std::size_t start = 0;
        Bytes bytes;
    };
    struct Slot {
        std::mutex decoding;
        std::shared_ptr<Stretch> kept;
    };
    struct Entry {
        CodedTile::Key key;
        std::size_t room;
        std::int64_t cells_left;
        /// `admitted_` at its last read.
        std::uint64_t read_at = 0;
        std::shared_ptr<Slot> slot;
    };
    using Position = std::list<Entry>::iterator;

    [[nodiscard]] Entry claim(const CodedTile& tile, std::int64_t taken);
    [[nodiscard]] Entry admit(const CodedTile& tile);
    void drop(Position entry);

    Claim claim_;
    std::uint64_t capacity_ = 0;
    std::mutex mutex_;
    std::uint64_t held_ = 0;
    /// The whole sizes of all tiles that have come in.
    std::uint64_t admitted_ = 0;
    std::list<Entry> by_age_;
    std::map<CodedTile::Key, Position> by_key_;
    /// Those that went too early, without their slots.
    std::map<CodedTile::Key, Entry> displaced_;
};

}  // namespace muster::array
