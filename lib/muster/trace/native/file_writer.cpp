#include <muster/container/section.hpp>
#include <muster/trace/codec/block_encoder.hpp>
#include <muster/trace/codec/block_format.hpp>
#include <muster/trace/native/checkpoints.hpp>
#include <muster/trace/native/file_writer.hpp>

#include <algorithm>

namespace muster::trace::native {
namespace {

PreparedBlock prepare(const Slice& slice, bool ordered, int level) {
    // A raw file is written by a running job, whose time it takes.
    const Coding coding = ordered && level != 0 ? Coding::compact : Coding::plain;
    EncodedBlock encoded = encode_block(slice, slice.runs, level, coding);
    return {.frame = container::seal(block_frame, std::move(encoded.payload), encoded.base),
            .facts = facts_of(slice, ordered),
            .unmatched = std::move(encoded.unmatched)};
}

}  // namespace

std::vector<PreparedBlock> prepare_blocks(const Slice& slice, bool ordered, int level) {
    std::vector<PreparedBlock> blocks;
    for (const Slice& part : split_for_blocks(slice)) {
        blocks.push_back(prepare(part, ordered, level));
    }
    if (blocks.empty()) {
        blocks.push_back(prepare(slice, ordered, level));
    }
    return blocks;
}

FileWriter::FileWriter(OutputFile& output, bool ordered, int level)
    : writer_(output, container::FileKind::trace, ordered ? ordered_flag | contents_flag : 0),
      ordered_(ordered),
      level_(level) {}

Bytes FileWriter::write_news(const Definitions& all, DefinitionsMark& written) {
    const std::int64_t base = definitions_base({written.names, written.communicators});
    Bytes records = encode_definitions(all, written);
    if (!records.empty()) {
        writer_.append(container::seal(definitions_frame, container::pack(records, level_), base));
    }
    return records;
}

void FileWriter::write_all_definitions(const Definitions& all) {
    DefinitionsMark nothing;
    indexer_.encoded_definitions = write_news(all, nothing);
}

void FileWriter::write_definitions() { write_news(definitions(), written_); }

void FileWriter::write(const PreparedBlock& block) {
    write_definitions();
    const Location location = ordered_ ? whole_file : block.facts.summary.locations.front().location;
    Series& series = series_[location];
    if (series.has_checkpoints && series.bytes_since_checkpoint >= checkpoint_gap(series.checkpoint_bytes)) {
        write_checkpoint(location, series);
    }
    indexer_.add_block(location, writer_.append(block.frame), block.facts);
    if (series.has_checkpoints) {
        series.open.replay(block.unmatched);
    }
    // So many are never closed. Readers can replay from the last checkpoint, and the writer stays small.
    if (constexpr std::uint64_t most_open = std::uint64_t{1} << 19U; series.open.weight() > most_open) {
        series = {.has_checkpoints = false};
    }
    series.bytes_since_checkpoint += block.frame.payload.size();
}

void FileWriter::write_checkpoint(Location location, Series& series) {
    std::span<const Summary::OfLocation> extents = indexer_.catalogue.summary.locations;
    if (!ordered_) {
        extents = std::ranges::equal_range(extents, location, {}, &Summary::OfLocation::location);
    }
    const Slice checkpoint = checkpoint_of(series.open, extents);
    const SealedCheckpoint sealed = seal_checkpoint(checkpoint, level_);
    series.bytes_since_checkpoint = 0;
    series.checkpoint_bytes = sealed.cost;
    if (sealed.frame) {
        indexer_.add_checkpoint(location, writer_.append(*sealed.frame), checkpoint.last_time());
    }
}

void FileWriter::write_clock(Rank rank, ClockPoint point) {
    writer_.append(container::seal(clock_frame, encode_clock(rank, point.offset), point.at));
    indexer_.catalogue.clocks[rank].push_back(point);
}

void FileWriter::finish() {
    write_definitions();
    indexer_.finish(writer_, level_);
}

}  // namespace muster::trace::native
