#pragma once

#include <muster/base/bytes.hpp>

#include <array>

namespace muster::container {

constexpr std::size_t frame_header_size = 48;
constexpr std::uint64_t max_payload_size = std::uint64_t{1} << 28U;

/// Types below `first_kind_frame` are the container's own. Each kind of file numbers the rest for itself.
using FrameType = std::uint16_t;
constexpr FrameType footer_frame = 1;
constexpr FrameType index_page_frame = 2;
constexpr FrameType first_kind_frame = 16;

constexpr std::size_t footer_payload_size = 32;
constexpr std::size_t footer_size = frame_header_size + footer_payload_size;

/// Where a frame lies. The sequence number shows that the frame found there is the one meant.
struct FrameRef {
    std::uint64_t offset = 0;
    std::uint64_t sequence = 0;
    std::uint32_t payload_size = 0;

    [[nodiscard]] std::uint64_t end() const { return offset + frame_header_size + payload_size; }
    bool operator==(const FrameRef&) const = default;
};

MUSTER_INTERNAL void put_frame_ref(Bytes& out, const FrameRef& ref);
[[nodiscard]] MUSTER_INTERNAL FrameRef get_frame_ref(ByteReader& reader);

struct FrameHeader {
    FrameType type = 0;
    /// A reader that does not know the type may pass over the frame.
    bool skippable = false;
    std::uint64_t file_id = 0;
    std::uint64_t sequence = 0;
    /// What the times in the payload count from. Frames without times have 0.
    std::int64_t base = 0;
    std::uint64_t payload_checksum = 0;
    std::uint32_t payload_size = 0;
};

using FrameHeaderBytes = std::array<std::uint8_t, frame_header_size>;
[[nodiscard]] MUSTER_INTERNAL FrameHeaderBytes encode(const FrameHeader& header);
/// Throws `Malformed` unless `bytes` start with a sound header.
[[nodiscard]] FrameHeader decode_frame_header(ByteView bytes);
/// How far into `bytes` the first whole header with a sound checksum lies; their size if there is none.
[[nodiscard]] std::size_t distance_to_frame(ByteView bytes);
/// Throws `Malformed` unless the frame has this place in this file.
void check_place(const FrameHeader& header, std::uint64_t file_id, std::uint64_t sequence);
/// Throws `Malformed` unless `payload` is the one that `header` was written for.
void check_payload(const FrameHeader& header, ByteView payload);

/// A frame that is ready for any place in any file.
struct SealedFrame {
    FrameHeader header;
    Bytes payload;
};

/// Takes the checksum. That is the costly part of writing, so it can be done on any thread.
[[nodiscard]] MUSTER_INTERNAL SealedFrame seal(FrameType type, Bytes payload, std::int64_t base = 0);

/// A frame that has been read and verified. Reading into the same one again reuses its memory.
struct Frame {
    FrameHeader header;
    FrameRef ref;
    /// The header as stored, then the payload.
    Bytes bytes;

    [[nodiscard]] ByteView payload() const { return ByteView(bytes).subspan(frame_header_size); }
};

}  // namespace muster::container
