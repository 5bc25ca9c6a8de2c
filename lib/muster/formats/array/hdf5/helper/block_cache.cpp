#include <muster/formats/array/hdf5/helper/block_cache.hpp>

#include <algorithm>

namespace muster::formats::hdf5::source {
namespace {

constexpr std::size_t cached_block_size = std::size_t{1} << 15U;

}  // namespace

std::size_t BlockCache::read_some(std::uint64_t offset, ByteSpan into) {
    if (into.size() >= cached_block_size) {
        return input_->read_some(offset, into);
    }
    std::size_t done = 0;
    while (done < into.size()) {
        const std::size_t within = (offset + done) % cached_block_size;
        const ByteView block = block_at(offset + done - within);
        if (block.size() <= within) {
            break;
        }
        const std::size_t count = std::min(block.size() - within, into.size() - done);
        std::copy_n(&block[within], count, &into[done]);
        done += count;
    }
    return done;
}

ByteView BlockCache::block_at(std::uint64_t start) {
    constexpr std::size_t most_blocks = 8;
    if (const auto found = std::ranges::find(blocks_, start, &Block::start); found != blocks_.end()) {
        blocks_.splice(blocks_.begin(), blocks_, found);
    } else {
        Bytes bytes(cached_block_size);
        bytes.resize(input_->read_some(start, bytes));
        blocks_.resize(std::min(blocks_.size(), most_blocks - 1));
        blocks_.push_front({.start = start, .bytes = std::move(bytes)});
    }
    return blocks_.front().bytes;
}

}  // namespace muster::formats::hdf5::source
