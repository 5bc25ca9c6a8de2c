#pragma once

#include <muster/base.hpp>

namespace muster::formats::hdf5::writer {

/// What HDF5's shuffle and deflate filters make of a chunk. `level` is from 1 to 9. Safe on any thread.
[[nodiscard]] Bytes shuffle_and_deflate(ByteView elements, std::size_t element_size, int level);

}  // namespace muster::formats::hdf5::writer
