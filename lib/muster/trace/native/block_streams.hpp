#pragma once

#include <muster/trace/native/block_feed.hpp>

namespace muster::trace::native {

/// An ordered file's blocks, each a slice, decoded within its task.
[[nodiscard]] StreamPointer stream_ordered(const File& file, std::unique_ptr<BlockFeed> feed, std::size_t slice_bytes);

/// One location of a raw file, on the corrected clock. A block stays packed, and is decoded `events` at a time.
class RawStream : public Stream {
public:
    /// `clock` may be null.
    RawStream(const File& file, std::unique_ptr<BlockFeed> feed, Location location, const ClockMap* clock,
              std::size_t events);

    SliceTask next() override;
    [[nodiscard]] std::size_t slice_bytes() const override { return events_ * typical_event_bytes; }
    /// How many events the clock would have moved before their predecessors.
    [[nodiscard]] std::uint64_t held() const { return held_; }

private:
    SlicePointer read();

    const File* file_;
    std::unique_ptr<BlockFeed> feed_;
    Location location_;
    const ClockMap* clock_;
    std::size_t events_;
    BlockDecoder decoder_;
    std::uint64_t block_offset_ = 0;
    Time stored_through_ = earliest_time;
    Time corrected_through_ = earliest_time;
    std::uint64_t held_ = 0;
};

}  // namespace muster::trace::native
