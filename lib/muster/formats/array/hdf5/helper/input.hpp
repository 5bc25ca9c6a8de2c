#pragma once

#include <muster/formats/array/hdf5/protocol.hpp>

namespace muster::formats::hdf5::source {

/// The file that muster means, which may have no name, or another by now. Throws if libhdf5 is writing it.
[[nodiscard]] InputPointer open_input(const protocol::Request& request);

}  // namespace muster::formats::hdf5::source
