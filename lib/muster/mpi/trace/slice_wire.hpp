#pragma once

// Slices between processes: packed as blocks are, but not compressed, which would cost more than a network does.

#include <muster/trace/codec/block_decoder.hpp>
#include <muster/trace/codec/block_encoder.hpp>

namespace muster::mpi {

inline void put_block(Bytes& out, const trace::EncodedBlock& block) {
    put_signed(out, block.base);
    put_blob(out, block.payload);
}

/// `slice` is grouped. The bytes of several slices may follow one another.
inline void put_slice(Bytes& out, const trace::Slice& slice) {
    const std::vector<trace::Slice> parts = trace::split_for_blocks(slice);
    for (const trace::Slice& part : parts.empty() && !slice.empty() ? std::span(&slice, 1) : parts) {
        put_block(out, trace::encode_block(part, 0));
    }
}

/// Segments of grouped slices, in their order there, without a copy.
inline void put_segments(Bytes& out, std::span<const trace::Segment> segments) {
    while (!segments.empty()) {
        const trace::Slice& slice = *segments.front().slice;
        std::vector<trace::Run> runs;
        for (const trace::Segment& segment : segments) {
            if (segment.slice != &slice) {
                break;
            }
            const auto begin = static_cast<std::uint32_t>(segment.events.data() - slice.events.data());
            runs.push_back({segment.location, begin, static_cast<std::uint32_t>(begin + segment.events.size())});
        }
        if (fits_one_block(slice)) {
            put_block(out, encode_block(slice, runs, 0));
        } else {
            put_slice(out, gather(std::vector(segments.begin(), segments.begin() + std::ssize(runs))));
        }
        segments = segments.subspan(runs.size());
    }
}

/// A huge slice comes back as several, in order.
[[nodiscard]] inline trace::SlicePointer get_slice(ByteReader& reader) {
    const trace::Time base = reader.signed_varint();
    return trace::decode_block(reader.blob(), base, {});
}

}  // namespace muster::mpi
