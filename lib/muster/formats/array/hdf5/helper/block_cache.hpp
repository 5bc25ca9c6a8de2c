#pragma once

// The library reads metadata a few dozen bytes at a time, and on a parallel file system each read may wait for a
// server.

#include <muster/base/io/input_file.hpp>

#include <list>

namespace muster::formats::hdf5::source {

/// A file, of which the last few blocks that were read are kept.
class BlockCache {
public:
    explicit BlockCache(InputPointer input) : input_(std::move(input)) {}

    [[nodiscard]] InputFile& input() const { return *input_; }
    /// As `InputFile::read_some`.
    [[nodiscard]] std::size_t read_some(std::uint64_t offset, ByteSpan into);

private:
    struct Block {
        std::uint64_t start = 0;
        Bytes bytes;
    };

    [[nodiscard]] ByteView block_at(std::uint64_t start);

    InputPointer input_;
    /// The last to be used comes first.
    std::list<Block> blocks_;
};

}  // namespace muster::formats::hdf5::source
