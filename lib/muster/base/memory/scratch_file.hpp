#pragma once

#include <muster/base/io/descriptor.hpp>
#include <muster/base/memory/ledger.hpp>

#include <atomic>
#include <mutex>

namespace muster {

/// Where a `Store` spills to. Small reads go through a cache of blocks, since a system call costs more than they do.
/// Safe on several threads at once, for bytes that no other thread is writing.
class ScratchFile {
public:
    /// The cache takes what `claim` can spare, once it is needed.
    ScratchFile(const std::string& tmpdir, Claim claim)
        : file_(Descriptor::scratch(tmpdir)), claim_(std::move(claim)) {}

    void write(std::uint64_t offset, ByteView bytes);
    void read(std::uint64_t offset, ByteSpan into);

private:
    struct Block {
        std::mutex mutex;
        std::uint64_t number = 0;
        /// Empty if the block has to be read.
        Bytes bytes;
    };

    /// Block n of the file has the place n modulo their count.
    [[nodiscard]] std::span<Block> blocks(bool may_make);
    void require_read_back(bool is_all_there) const;

    Descriptor file_;
    std::mutex mutex_;
    Claim claim_;
    std::vector<Block> blocks_;
    std::atomic<bool> has_blocks_ = false;
};

}  // namespace muster
