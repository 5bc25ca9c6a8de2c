#pragma once

#include <muster/formats/array_formats.hpp>

namespace muster::formats::hdf5 {

CreateArraySink create_netcdf;
CreateArraySink create;

}  // namespace muster::formats::hdf5
