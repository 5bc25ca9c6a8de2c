#pragma once

#include <muster/trace/native/indexer.hpp>
#include <muster/trace/open_states.hpp>

namespace muster::trace::native {

/// A slice, compressed and ready for any file of its form, raw or ordered.
struct PreparedBlock {
    container::SealedFrame frame;
    BlockFacts facts;
    Slice unmatched;
};

/// `slice` is grouped and not empty. More than one block comes only of a huge one. Safe on any thread.
[[nodiscard]] MUSTER_INTERNAL std::vector<PreparedBlock> prepare_blocks(const Slice& slice, bool ordered, int level);

/// Writes a raw or an ordered trace file, and adds the checkpoints. From one thread at a time.
class MUSTER_INTERNAL FileWriter {
public:
    FileWriter(OutputFile& output, bool ordered, int level);

    [[nodiscard]] std::uint64_t file_id() const { return writer_.place().file_id; }
    /// For an ordered file: all its definitions, before the first block.
    void write_all_definitions(const Definitions& all);
    /// For a raw file. Only add to them. What is new is written before the next block.
    [[nodiscard]] Definitions& definitions() { return indexer_.catalogue.definitions; }
    void write_definitions();
    /// In a raw file a block has one location.
    void write(const PreparedBlock& block);
    void write_clock(Rank rank, ClockPoint point);
    /// The caller commits the output.
    void finish();

private:
    struct Series {
        OpenStates open;
        bool has_checkpoints = true;
        std::uint64_t bytes_since_checkpoint = 0;
        std::uint64_t checkpoint_bytes = 0;
    };

    /// Returns their records.
    Bytes write_news(const Definitions& all, DefinitionsMark& written);
    void write_checkpoint(Location location, Series& series);

    container::Writer writer_;
    bool ordered_;
    int level_;
    Indexer indexer_;
    DefinitionsMark written_;
    std::map<Location, Series> series_;
};

}  // namespace muster::trace::native
