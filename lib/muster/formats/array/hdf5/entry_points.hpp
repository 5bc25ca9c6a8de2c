#pragma once

// The module's entries for writing.

#include <muster/formats/array/gridded/sink.hpp>

namespace muster::formats::hdf5 {

/// The caller owns the result.
using CreateStore = gridded::Store*(const Context& context, OutputFile& output);

extern "C" {
MUSTER_INTERNAL CreateStore muster_create_hdf5_store;
MUSTER_INTERNAL CreateStore muster_create_netcdf_store;
}

}  // namespace muster::formats::hdf5
