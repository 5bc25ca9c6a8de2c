#pragma once

// The rows of HDF5 and netCDF are together, since a netCDF-4 file is both.

#include <muster/formats/array/format.hpp>

namespace muster::formats::hdf5 {

extern const ArrayFormat format;
extern const ArrayFormat netcdf_format;

}  // namespace muster::formats::hdf5
