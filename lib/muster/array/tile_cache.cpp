#include <muster/array/tile_cache.hpp>

namespace muster::array {

std::shared_ptr<Bytes> TileCache::take(const Key& key, const Use& use, const std::function<void(ByteSpan)>& decode) {
    const std::shared_ptr<Tile> tile = claim(key, use);
    const std::scoped_lock lock(tile->decoding);
    if (!tile->decoded) {
        tile->elements.resize(use.size);
        decode(tile->elements);
        tile->decoded = true;
    }
    return {tile, &tile->elements};
}

std::shared_ptr<TileCache::Tile> TileCache::claim(const Key& key, const Use& use) {
    const std::scoped_lock lock(mutex_);
    const auto [found, is_new] = by_key_.try_emplace(key);
    if (is_new) {
        found->second = by_age_.insert(by_age_.end(), {key, use.size, use.wanted, std::make_shared<Tile>()});
        held_ += use.size;
    }
    const Position entry = found->second;
    by_age_.splice(by_age_.end(), by_age_, entry);
    std::shared_ptr<Tile> tile = entry->tile;
    entry->cells_left -= use.taken;
    if (entry->cells_left <= 0) {
        drop(entry);
    }
    while (held_ > capacity_ && by_age_.size() > 1) {
        drop(by_age_.begin());
    }
    return tile;
}

void TileCache::drop(Position entry) {
    held_ -= entry->size;
    by_key_.erase(entry->key);
    by_age_.erase(entry);
}

}  // namespace muster::array
