#pragma once

#include <muster/formats/array/gridded/chunk_keeper.hpp>
#include <muster/formats/array/hdf5/protocol.hpp>

namespace muster::formats::hdf5 {

/// Fills `chunk`, or throws `Malformed`. `skipped` has a bit for each filter that the writer did not apply.
void undo_filters(const protocol::Filters& filters, std::uint32_t skipped, ByteView raw, std::size_t element_size,
                  ByteSpan chunk);

/// Bytes that need not be in memory.
struct LongBytes {
    std::uint64_t size = 0;
    ReadAt read;
};

/// The same for a chunk of `size` bytes that is too large to hold, through a `Store`.
[[nodiscard]] ReadAt undo_filters_in_pieces(const Context& context, const protocol::Filters& filters,
                                            std::uint32_t skipped, LongBytes raw, std::size_t element_size,
                                            std::uint64_t size);

/// The module's "muster_inflate". False unless `raw` is a zlib stream that fills `to`.
using Inflate = bool(ByteView raw, ByteSpan to);

}  // namespace muster::formats::hdf5
