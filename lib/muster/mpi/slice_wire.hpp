#pragma once

// Slices between processes: packed as blocks are, but not compressed, which would cost more than a network does.

#include <muster/trace/block_decoder.hpp>
#include <muster/trace/block_encoder.hpp>

namespace muster::mpi {

/// `slice` is grouped. The bytes of several slices may follow one another.
inline void put_slice(Bytes& out, const trace::Slice& slice) {
    const auto put_block = [&](const trace::Slice& part) {
        const trace::EncodedBlock block = trace::encode_block(part, 0);
        put_signed(out, block.base);
        put_blob(out, block.payload);
    };
    const std::vector<trace::Slice> parts = trace::split_for_blocks(slice);
    std::ranges::for_each(parts, put_block);
    if (parts.empty() && !slice.empty()) {
        put_block(slice);
    }
}

/// A huge slice comes back as several, in order.
[[nodiscard]] inline trace::SlicePointer get_slice(ByteReader& reader) {
    const trace::Time base = reader.signed_varint();
    return trace::decode_block(reader.blob(), base, {});
}

}  // namespace muster::mpi
