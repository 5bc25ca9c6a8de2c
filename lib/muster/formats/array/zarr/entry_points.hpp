#pragma once

// The entries of the module that links libblosc. Both are safe on any thread.

#include <muster/base.hpp>

namespace muster::formats::zarr {

/// Shuffles the bytes of the elements and compresses them with zstd. `level` is Blosc's, from 1 to 9.
using BloscEncode = void(ByteView elements, std::size_t element_size, int level, Bytes& frame);
/// False if the frame is not sound, or holds more than `most` bytes.
using BloscDecode = bool(ByteView frame, std::size_t most, Bytes& elements);

extern "C" {
MUSTER_INTERNAL BloscEncode muster_blosc_encode;
MUSTER_INTERNAL BloscDecode muster_blosc_decode;
}

}  // namespace muster::formats::zarr
