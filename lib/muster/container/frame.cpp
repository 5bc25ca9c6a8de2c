#include <muster/container/frame.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/checksum.hpp>

namespace muster::container {
namespace {

constexpr std::uint32_t sync_mark = 0x52464D9EU;
constexpr std::uint16_t skippable_flag = 1;

constexpr std::size_t type_at = 4;
constexpr std::size_t frame_flags_at = 6;
constexpr std::size_t frame_file_id_at = 8;
constexpr std::size_t sequence_at = 16;
constexpr std::size_t base_at = 24;
constexpr std::size_t payload_checksum_at = 32;
constexpr std::size_t payload_size_at = 40;
constexpr std::size_t frame_checksum_at = 44;

std::uint32_t header_checksum(ByteView bytes) {
    return static_cast<std::uint32_t>(checksum(bytes.first(frame_checksum_at)));
}

}  // namespace

void put_frame_ref(Bytes& out, const FrameRef& ref) {
    put_varint(out, ref.offset);
    put_varint(out, ref.sequence);
    put_varint(out, ref.payload_size);
}

FrameRef get_frame_ref(ByteReader& reader) {
    return {.offset = reader.varint_up_to(std::uint64_t{1} << 62U, "a frame's offset"),
            .sequence = reader.varint(),
            .payload_size = static_cast<std::uint32_t>(reader.varint_up_to(max_payload_size, "a frame's size"))};
}

FrameHeaderBytes encode(const FrameHeader& header) {
    FrameHeaderBytes bytes{};
    store(bytes.data(), sync_mark);
    store(&bytes[type_at], header.type);
    store<std::uint16_t>(&bytes[frame_flags_at], header.skippable ? skippable_flag : 0);
    store(&bytes[frame_file_id_at], header.file_id);
    store(&bytes[sequence_at], header.sequence);
    store(&bytes[base_at], header.base);
    store(&bytes[payload_checksum_at], header.payload_checksum);
    store(&bytes[payload_size_at], header.payload_size);
    store(&bytes[frame_checksum_at], header_checksum(bytes));
    return bytes;
}

FrameHeader decode_frame_header(ByteView bytes) {
    if (load<std::uint32_t>(bytes.data()) != sync_mark) {
        malformed("no frame starts here");
    }
    if (load<std::uint32_t>(&bytes[frame_checksum_at]) != header_checksum(bytes)) {
        malformed("a frame's header fails its checksum");
    }
    const FrameHeader header{.type = load<FrameType>(&bytes[type_at]),
                             .skippable = (load<std::uint16_t>(&bytes[frame_flags_at]) & skippable_flag) != 0,
                             .file_id = load<std::uint64_t>(&bytes[frame_file_id_at]),
                             .sequence = load<std::uint64_t>(&bytes[sequence_at]),
                             .base = load<std::int64_t>(&bytes[base_at]),
                             .payload_checksum = load<std::uint64_t>(&bytes[payload_checksum_at]),
                             .payload_size = load<std::uint32_t>(&bytes[payload_size_at])};
    if (header.payload_size > max_payload_size) {
        malformed("a frame claims {} bytes, past the limit of {}", header.payload_size, max_payload_size);
    }
    return header;
}

std::size_t distance_to_frame(ByteView bytes) {
    const std::string_view mark(reinterpret_cast<const char*>(&sync_mark), sizeof sync_mark);
    for (std::size_t at = 0; (at = as_text(bytes).find(mark, at)) != std::string_view::npos; ++at) {
        if (const ByteView rest = bytes.subspan(at);
            rest.size() >= frame_header_size &&
            load<std::uint32_t>(&rest[frame_checksum_at]) == header_checksum(rest) &&
            load<std::uint32_t>(&rest[payload_size_at]) <= max_payload_size &&
            load<std::uint16_t>(&rest[frame_flags_at]) <= skippable_flag) {
            return at;
        }
    }
    return bytes.size();
}

void check_place(const FrameHeader& header, std::uint64_t file_id, std::uint64_t sequence) {
    if (header.file_id != file_id) {
        malformed("the frame here belongs to another file");
    }
    if (header.sequence != sequence) {
        malformed("frame {} lies where frame {} should", header.sequence, sequence);
    }
}

void check_payload(const FrameHeader& header, ByteView payload) {
    if (payload.size() != header.payload_size || checksum(payload) != header.payload_checksum) {
        malformed("frame {} fails its checksum", header.sequence);
    }
}

SealedFrame seal(FrameType type, Bytes payload, std::int64_t base) {
    if (payload.size() > max_payload_size) {
        fail(Fault::limit, "a frame of {} bytes is past the limit of {}", payload.size(), max_payload_size);
    }
    const FrameHeader header{.type = type,
                             .base = base,
                             .payload_checksum = checksum(payload),
                             .payload_size = static_cast<std::uint32_t>(payload.size())};
    return {.header = header, .payload = std::move(payload)};
}

}  // namespace muster::container
