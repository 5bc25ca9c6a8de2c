#pragma once

#include <muster/base/bytes.hpp>
#include <muster/trace/codec/attribute_shapes.hpp>
#include <muster/trace/codec/block_format.hpp>
#include <muster/trace/codec/predicted_gaps.hpp>
#include <muster/trace/slice.hpp>

namespace muster::trace {

/// How many names and communicators the events may refer to.
struct IdLimits {
    std::size_t names = std::size_t{1} << 32U;
    std::size_t communicators = std::size_t{1} << 32U;
};

/// What a block's payload says of itself before its columns.
struct BlockHead {
    std::size_t events = 0;
    Time last = 0;
};

[[nodiscard]] BlockHead read_block_head(ByteReader& payload, Time base);

/// Holds a block's columns, decompressed but still packed, and makes events of them a few at a time.
/// Throws `Malformed` for anything that breaks the format's rules.
class BlockDecoder {
public:
    /// Starts on another block. `payload` is not needed afterwards.
    void load(ByteView payload, Time base, IdLimits limits);
    [[nodiscard]] std::size_t remaining() const { return head_.events - position_; }
    /// On average over the events that remain, of which there must be one.
    [[nodiscard]] std::size_t attribute_bytes_each() const {
        return (by_shape_ ? shapes_->remaining() : columns_[block::attributes].remaining()) / remaining();
    }
    /// Appends the next `count` events, or all that remain, in stored order: location by location.
    void decode(Slice& slice, std::size_t count);

private:
    void begin_compact(std::uint64_t unit, std::uint64_t attribute_bytes);
    void begin_run();
    void decode_events(Slice& slice, std::size_t count);
    void decode_detail(Slice& slice, std::uint8_t code, NameId name);
    void check_end() const;

    Bytes storage_;
    std::array<ByteReader, block::column_count> columns_;
    bool predicts_gaps_ = false;
    bool by_shape_ = false;
    GapDecoder gaps_;
    /// Made when it is first needed, since a merge has thousands of decoders.
    std::unique_ptr<ShapeDecoder> shapes_;
    BlockHead head_;
    Time base_ = 0;
    IdLimits limits_;
    std::size_t position_ = 0;
    std::uint64_t latest_ = 0;

    Location location_;
    std::size_t left_in_run_ = 0;
    std::uint64_t elapsed_ = 0;
    Buffer<NameId> open_;
    std::array<std::uint64_t, kind_names.size()> last_numbers_{};
};

/// A whole block. Safe on any thread.
[[nodiscard]] MUSTER_INTERNAL SlicePointer decode_block(ByteView payload, Time base, IdLimits limits);

}  // namespace muster::trace
