#pragma once

#include <muster/formats/array/hdf5/protocol.hpp>

namespace muster::formats::hdf5 {

/// Fills `chunk`, or throws `Malformed`. `skipped` has a bit for each filter that the writer did not apply.
void undo_filters(const protocol::Filters& filters, std::uint32_t skipped, Bytes raw, std::size_t element_size,
                  ByteSpan chunk);

/// The module's "muster_inflate". False unless `raw` is a zlib stream that fills `to`.
using Inflate = bool(ByteView raw, ByteSpan to);

}  // namespace muster::formats::hdf5
