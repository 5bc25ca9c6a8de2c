#include <muster/trace/native/file_writer.hpp>

#include <muster/container/section.hpp>
#include <muster/trace/block_encoder.hpp>
#include <muster/trace/block_format.hpp>

#include <algorithm>

namespace muster::trace::native {
namespace {

// Checkpoints take about one part in this many of a file, whatever the number of ranks.
constexpr std::uint64_t checkpoint_spacing = 40;
constexpr std::uint64_t least_checkpoint_gap = std::uint64_t{1} << 14U;

PreparedBlock prepare(const Slice& slice, int level) {
    EncodedBlock encoded = encode_block(slice, level);
    return {.frame = container::seal(block_frame, std::move(encoded.payload), encoded.base),
            .facts = facts_of(slice),
            .unmatched = std::move(encoded.unmatched)};
}

}  // namespace

std::vector<PreparedBlock> prepare_blocks(const Slice& slice, int level) {
    std::vector<PreparedBlock> blocks;
    for (const Slice& part : split_for_blocks(slice)) {
        blocks.push_back(prepare(part, level));
    }
    if (blocks.empty()) {
        blocks.push_back(prepare(slice, level));
    }
    return blocks;
}

FileWriter::FileWriter(OutputFile& output, bool ordered, int level)
    : writer_(output, container::FileKind::trace, ordered ? ordered_flag : 0), ordered_(ordered), level_(level) {}

void FileWriter::write_definitions() {
    if (const Bytes records = encode_definitions(definitions(), written_); !records.empty()) {
        writer_.append(container::seal(definitions_frame, container::pack(records, level_)));
    }
}

void FileWriter::write(const PreparedBlock& block) {
    write_definitions();
    const Location location = ordered_ ? whole_file : block.facts.summary.locations.front().location;
    Series& series = series_[location];
    if (series.bytes_since_checkpoint >= std::max(least_checkpoint_gap, checkpoint_spacing * series.checkpoint_bytes)) {
        write_checkpoint(location, series);
    }
    indexer_.add_block(location, writer_.append(block.frame), block.facts);
    series.open.replay(block.unmatched);
    series.bytes_since_checkpoint += block.frame.payload.size();
}

// The enters that are still open, and after each location's an instant at the time of its last event.
Slice FileWriter::checkpoint_of(Location location, const Series& series) const {
    std::span<const Summary::OfLocation> extents = indexer_.catalogue.summary.locations;
    if (!ordered_) {
        extents = std::ranges::equal_range(extents, location, {}, &Summary::OfLocation::location);
    }
    const Slice enters = series.open.enters();
    const Run* run = enters.runs.begin();
    Slice checkpoint;
    for (const Summary::OfLocation& entry : extents) {
        if (run != enters.runs.end() && run->location == entry.location) {
            checkpoint.add(entry.location, enters, enters.events_of(*run++));
        }
        checkpoint.add(entry.location, entry.extent.last, Kind::instant, 0);
    }
    return checkpoint;
}

void FileWriter::write_checkpoint(Location location, Series& series) {
    const Slice checkpoint = checkpoint_of(location, series);
    series.bytes_since_checkpoint = 0;
    if (checkpoint.events.size() > block::max_events ||
        checkpoint.attribute_bytes.size() > block::max_attribute_bytes / 2) {
        series.checkpoint_bytes = checkpoint.size_in_bytes();
        return;  // Readers replay from an earlier one.
    }
    EncodedBlock encoded = encode_block(checkpoint, level_);
    // Many states that compress to nothing still take time to write and to read.
    series.checkpoint_bytes = std::max(encoded.payload.size(), checkpoint.events.size());
    const container::FrameRef ref =
        writer_.append(container::seal(checkpoint_frame, std::move(encoded.payload), encoded.base));
    indexer_.add_checkpoint(location, ref, checkpoint.last_time());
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
