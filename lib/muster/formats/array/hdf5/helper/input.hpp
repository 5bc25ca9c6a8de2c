#pragma once

#include <muster/formats/array/hdf5/protocol.hpp>

namespace muster::formats::hdf5::source {

/// Throws if libhdf5 is writing the file, or if this process had no room for its descriptor.
[[nodiscard]] InputPointer open_input(Descriptor file);

}  // namespace muster::formats::hdf5::source
