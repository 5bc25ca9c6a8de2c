#pragma once

#include <muster/formats/array/format.hpp>

namespace muster::formats::xdmf {

/// One that hands chunks on to HDF5's, in the forms that viewers need.
CreateArrayStore create_store;

}  // namespace muster::formats::xdmf
