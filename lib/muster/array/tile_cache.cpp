#include <muster/array/tile_cache.hpp>

namespace muster::array {

void read_tile(const CodedTile& tile, const View& into, TileCache* cache) {
    if (into.box == tile.box && into.element_size == tile.element_size && into.is_dense()) {
        tile.decode({into.data, tile.size()});
    } else if (cache != nullptr && volume(into.box.shape) < tile.wanted) {
        cache->read(tile, into);
    } else {
        Bytes storage;
        const View cells = View::in(storage, tile.element_size, tile.box);
        tile.decode(storage);
        copy(cells.part(into.box), into);
    }
}

void TileCache::read(const CodedTile& tile, const View& into) {
    View cells = View::dense(nullptr, tile.element_size, tile.box);
    std::size_t start = 0;
    std::size_t size = tile.element_size;
    for (std::size_t axis = 0; axis < tile.box.axes(); ++axis) {
        start += (into.box.origin[axis] - tile.box.origin[axis]) * cells.strides[axis];
        size += (into.box.shape[axis] - 1) * cells.strides[axis];
    }
    const Entry entry = claim(tile, volume(into.box.shape));
    std::unique_lock lock(entry.slot->decoding);
    std::shared_ptr<Stretch> kept = entry.slot->kept;
    if (!kept || start < kept->start || start + size > kept->start + kept->bytes.size()) {
        kept = std::make_shared<Stretch>(Stretch{.bytes = Bytes(tile.size())});
        tile.decode(kept->bytes);
        const ByteView ahead = ByteView(kept->bytes).subspan(start, std::min(entry.room, tile.size() - start));
        entry.slot->kept = entry.room == tile.size()
                               ? kept
                               : std::make_shared<Stretch>(Stretch{.start = start, .bytes = Bytes(ahead)});
    }
    lock.unlock();
    cells.data = kept->bytes.data() + (start - kept->start);
    cells.box = into.box;
    copy(cells, into);
}

TileCache::Entry TileCache::admit(const CodedTile& tile) {
    admitted_ += tile.size();
    Entry entry{.key = tile.key, .room = tile.size(), .cells_left = tile.wanted};
    if (const auto known = displaced_.extract(tile.key)) {
        entry = known.mapped();
        // What came in since its last read has to fit beside it. It shrinks each time, so that this settles.
        const double share = static_cast<double>(capacity_) / static_cast<double>(admitted_ - entry.read_at);
        const auto fitting = static_cast<std::size_t>(static_cast<double>(tile.size()) * std::min(share, 1.0));
        entry.room = std::min(entry.room, fitting) / 8 * 7;
    }
    entry.slot = std::make_shared<Slot>();
    held_ += entry.room;
    return entry;
}

TileCache::Entry TileCache::claim(const CodedTile& tile, std::int64_t taken) {
    constexpr std::uint64_t room_for_each_displaced = 1024;
    const std::scoped_lock lock(mutex_);
    capacity_ = claim_.room();
    const auto [found, is_new] = by_key_.try_emplace(tile.key);
    if (is_new) {
        found->second = by_age_.insert(by_age_.end(), admit(tile));
    }
    const Position position = found->second;
    by_age_.splice(by_age_.end(), by_age_, position);
    position->cells_left -= taken;
    position->read_at = admitted_;
    Entry entry = *position;
    if (entry.cells_left <= 0) {
        drop(position);
    }
    while (held_ > capacity_ && by_age_.size() > 1) {
        if (displaced_.size() > capacity_ / room_for_each_displaced + room_for_each_displaced) {
            displaced_.clear();
        }
        displaced_.insert_or_assign(by_age_.front().key, by_age_.front()).first->second.slot = nullptr;
        drop(by_age_.begin());
    }
    claim_.hold(held_);
    return entry;
}

void TileCache::drop(Position entry) {
    held_ -= entry->room;
    by_key_.erase(entry->key);
    by_age_.erase(entry);
}

}  // namespace muster::array
