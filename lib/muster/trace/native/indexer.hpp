#pragma once

#include <muster/container/writer.hpp>
#include <muster/trace/native/block_contents.hpp>
#include <muster/trace/native/catalogue.hpp>
#include <muster/trace/native/layout.hpp>

namespace muster::trace::native {

/// What the catalogue and the index need to know of a block.
struct BlockFacts {
    Summary summary;
    std::size_t slice_bytes = 0;
    std::optional<BlockContents> contents;
};

[[nodiscard]] BlockFacts facts_of(const Slice& slice, bool with_contents);

/// Builds a file's catalogue and index from its frames: as they are written, or as they are found again.
struct MUSTER_INTERNAL Indexer {
    Catalogue catalogue;
    /// The records of definitions that the catalogue does not hold. So they take a fraction of the memory.
    Bytes encoded_definitions;
    container::IndexEntries entries;

    void add_block(Location series, const container::FrameRef& ref, const BlockFacts& facts);
    /// The same, but it leaves the summary alone.
    void list_block(Location series, const container::FrameRef& ref, const Extent& extent, std::size_t slice_bytes,
                    const std::optional<BlockContents>& contents);
    void add_checkpoint(Location series, const container::FrameRef& ref, Time time);
    /// Appends the catalogue, the index and the footer.
    void finish(container::Writer& writer, int level);
};

/// The value of an entry in the table of blocks, up to its `BlockContents`.
struct BlockEntry {
    container::FrameRef ref;
    /// From the first event to the last, whose time is in the key.
    std::uint64_t span = 0;
};

[[nodiscard]] BlockEntry get_block_entry(ByteReader& value);

}  // namespace muster::trace::native
