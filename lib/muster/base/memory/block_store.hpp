#pragma once

#include <muster/base/memory/scratch_file.hpp>

#include <map>

namespace muster {

/// Room for blocks that are filled in parts and then read once: in memory while the budget allows, and otherwise in a
/// file, whose places are used again. Safe on several threads at once, for parts that do not overlap.
class BlockStore {
public:
    struct Block {
        std::uint64_t size = 0;
        /// Empty if the block is in the file.
        Bytes bytes;
        std::uint64_t offset = 0;
    };

    explicit BlockStore(const Context& context) : tmpdir_(context.tmpdir), claim_(context) {}

    /// `size` is not 0.
    [[nodiscard]] Block allocate(std::uint64_t size);
    void write(Block& block, std::uint64_t at, ByteView part);
    /// All its bytes. Its room is free again.
    [[nodiscard]] Bytes take(Block& block);

private:
    std::string tmpdir_;
    std::mutex mutex_;
    Claim claim_;
    std::unique_ptr<ScratchFile> file_;
    std::uint64_t file_size_ = 0;
    /// Offsets, by their sizes.
    std::multimap<std::uint64_t, std::uint64_t> free_;
};

}  // namespace muster
