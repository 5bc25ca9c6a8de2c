#pragma once

#include <muster/formats/array_formats.hpp>

namespace muster::formats::hdf5 {

constexpr Module hdf5_module{.file = "hdf5.so", .package = "libnetcdf-dev, libhdf5-dev and libdeflate-dev"};

/// The classic formats. A netCDF-4 file is recognised as HDF5, whose reader hands it on.
[[nodiscard]] bool recognise_netcdf(ByteView head);
[[nodiscard]] bool recognise(ByteView head);
OpenArraySet open_netcdf;
OpenArraySet open;

}  // namespace muster::formats::hdf5
