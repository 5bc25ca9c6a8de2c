#pragma once

// The byte shuffle of HDF5 and Blosc: the first bytes of all elements, then the second, and so on.

#include <muster/base.hpp>

namespace muster::array {

/// The result lies in `storage`, or is `elements` if they have one byte.
[[nodiscard]] MUSTER_INTERNAL ByteView shuffle(ByteView elements, std::size_t element_size, Bytes& storage);
/// Both have one size. Bytes after the last whole element stay where they are.
MUSTER_INTERNAL void unshuffle(ByteView planes, std::size_t element_size, ByteSpan elements);

}  // namespace muster::array
