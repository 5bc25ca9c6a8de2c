#include <muster/base/memory/block_store.hpp>

#include <algorithm>
#include <utility>

namespace muster {

BlockStore::Block BlockStore::allocate(std::uint64_t size) {
    const std::scoped_lock lock(mutex_);
    Block block{.size = size};
    if (claim_.try_hold(claim_.held() + size)) {
        block.bytes.resize(size);
    } else if (const auto place = free_.lower_bound(size); place != free_.end() && place->first == size) {
        block.offset = place->second;
        free_.erase(place);
    } else {
        if (!file_) {
            file_ = std::make_unique<ScratchFile>(tmpdir_, claim_.another());
        }
        block.offset = std::exchange(file_size_, file_size_ + size);
    }
    return block;
}

void BlockStore::write(Block& block, std::uint64_t at, ByteView part) {
    if (block.bytes.empty()) {
        file_->write(block.offset + at, part);
    } else {
        std::ranges::copy(part, block.bytes.data() + at);
    }
}

Bytes BlockStore::take(Block& block) {
    Bytes bytes = std::exchange(block.bytes, {});
    const bool is_in_file = bytes.empty();
    if (is_in_file) {
        bytes.resize(block.size);
        file_->read(block.offset, bytes);
    }
    const std::scoped_lock lock(mutex_);
    if (is_in_file) {
        free_.emplace(block.size, block.offset);
    } else {
        claim_.hold(claim_.held() - block.size);
    }
    return bytes;
}

}  // namespace muster
