#include <muster/trace/native/checkpoints.hpp>

#include <muster/trace/codec/block_encoder.hpp>
#include <muster/trace/native/layout.hpp>

#include <algorithm>
#include <numeric>

namespace muster::trace::native {
namespace {

container::Index::Visitor take_first(std::optional<Checkpoint>& found) {
    return [&found](const container::IndexKey& key, ByteReader& value) {
        found = {.ref = container::get_frame_ref(value), .time = key[time_in_key]};
        return false;
    };
}

std::optional<Checkpoint> last_between(const container::Index& index, Location series, Time first, Time last) {
    std::optional<Checkpoint> found;
    index.scan_backward(index_key(Table::checkpoints, series, first, 0),
                        index_key(Table::checkpoints, series, last, last_sequence), take_first(found));
    return found;
}

}  // namespace

Slice checkpoint_of(const OpenStates& open, std::span<const Summary::OfLocation> extents) {
    const Slice enters = open.enters();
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

SealedCheckpoint seal_checkpoint(const Slice& checkpoint, int level) {
    if (checkpoint.events.size() > block::max_events ||
        checkpoint.attribute_bytes.size() > block::max_attribute_bytes / 2) {
        return {.cost = checkpoint.size_in_bytes()};
    }
    EncodedBlock encoded = encode_block(checkpoint, level);
    // Many states that compress to nothing still take time to write and to read.
    const std::uint64_t cost = std::max(encoded.payload.size(), checkpoint.events.size());
    return {.frame = container::seal(checkpoint_frame, std::move(encoded.payload), encoded.base), .cost = cost};
}

std::optional<Checkpoint> Checkpoints::last_up_to(Time time) const {
    return last_between(*file_->index(), series_, earliest_time, time);
}

// Each location's run ends with the time of its last event.
bool Checkpoints::is_silent(const Checkpoint& checkpoint, Time time, const RankSet& ranks) const {
    container::Frame frame;
    file_->reader().read(checkpoint.ref, checkpoint_frame, frame);
    const SlicePointer slice = file_->decode(frame);
    return std::ranges::none_of(slice->runs, [&](const Run& run) {
        return ranks.contains(run.location.rank) && slice->events[run.end - 1].time >= time;
    });
}

Checkpoints::Silence Checkpoints::silence(Time time, const Window& window) const {
    const std::shared_ptr<const container::Index> index = file_->index();
    Silence silence;
    std::optional<Checkpoint> tried;
    // The next one first, since most ranks are not silent at all.
    index->scan(index_key(Table::checkpoints, series_, time, 0),
                index_key(Table::checkpoints, series_, window.last, last_sequence), take_first(tried));
    if (!tried) {
        return silence;
    }
    // The checkpoints from `low` to `high` are undecided.
    for (Time low = tried->time, middle = low, high = window.last;;) {
        if (tried && !is_silent(*tried, time, window.ranks)) {
            silence.broken_by = tried;
            if (tried->time == low) {
                return silence;
            }
            high = tried->time - 1;
        } else {
            silence.until = tried ? tried : silence.until;
            if (middle == high) {
                return silence;
            }
            low = middle + 1;
        }
        middle = std::midpoint(low, high);
        tried = last_between(*index, series_, low, middle);
    }
}

}  // namespace muster::trace::native
