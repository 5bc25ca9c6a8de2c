#pragma once

// The module's entries for writing.

#include <muster/formats/array/gridded/write/store.hpp>

namespace muster::formats::hdf5 {

/// The caller owns the result. Without an output, the store only encodes, and calls neither library.
using CreateStore = gridded::Store*(const Context& context, OutputFile* output);

extern "C" {
MUSTER_INTERNAL CreateStore muster_create_hdf5_store;
MUSTER_INTERNAL CreateStore muster_create_netcdf_store;
}

}  // namespace muster::formats::hdf5
