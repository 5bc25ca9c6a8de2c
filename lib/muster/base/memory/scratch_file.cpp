#include <muster/base/memory/scratch_file.hpp>

#include <muster/base/fail.hpp>

#include <algorithm>

namespace muster {
namespace {

constexpr std::size_t cached_block_bytes = 4096;

}  // namespace

std::span<ScratchFile::Block> ScratchFile::blocks(bool may_make) {
    if (has_blocks_.load(std::memory_order_acquire)) {
        return blocks_;
    }
    const std::scoped_lock lock(mutex_);
    if (may_make && blocks_.empty()) {
        constexpr std::size_t each = cached_block_bytes + sizeof(Block);
        std::uint64_t count = std::min<std::uint64_t>(claim_.spare_room() / each, 2048);
        // Odd, so that places which lie a round number of bytes apart do not displace each other.
        count -= count > 0 && count % 2 == 0 ? 1 : 0;
        claim_.hold(count * each);
        blocks_ = std::vector<Block>(count);
        has_blocks_.store(count > 0, std::memory_order_release);
    }
    return blocks_;
}

void ScratchFile::write(std::uint64_t offset, ByteView bytes) {
    file_.write_at(offset, bytes);
    const std::span<Block> all = blocks(false);
    const std::uint64_t first = offset / cached_block_bytes;
    const std::uint64_t last = (offset + bytes.size()) / cached_block_bytes;
    for (std::uint64_t number = first; number <= last && number - first < all.size(); ++number) {
        Block& block = all[number % all.size()];
        const std::scoped_lock lock(block.mutex);
        if (block.number >= first && block.number <= last) {
            block.bytes.clear();
        }
    }
}

void ScratchFile::read(std::uint64_t offset, ByteSpan into) {
    const std::span<Block> all = into.size() > cached_block_bytes / 2 ? std::span<Block>() : blocks(true);
    if (all.empty()) {
        require_read_back(file_.read_at(offset, into) == into.size());
        return;
    }
    while (!into.empty()) {
        const std::uint64_t number = offset / cached_block_bytes;
        const std::size_t start = offset % cached_block_bytes;
        const std::size_t count = std::min(into.size(), cached_block_bytes - start);
        Block& block = all[number % all.size()];
        // Threads often go through the file in step, and waiting for one costs more than reading does.
        const std::unique_lock lock(block.mutex, std::try_to_lock);
        if (!lock) {
            require_read_back(file_.read_at(offset, into) == into.size());
            return;
        }
        if (block.number != number || block.bytes.size() < start + count) {
            Bytes bytes = std::exchange(block.bytes, {});
            bytes.resize(cached_block_bytes);
            bytes.resize(file_.read_at(offset - start, bytes));
            require_read_back(bytes.size() >= start + count);
            block.number = number;
            block.bytes = std::move(bytes);
        }
        std::memcpy(into.data(), &block.bytes[start], count);
        into = into.subspan(count);
        offset += count;
    }
}

void ScratchFile::require_read_back(bool is_all_there) const {
    if (!is_all_there) {
        fail(Fault::io, "{}: does not read back as it was written", file_.name());
    }
}

}  // namespace muster
