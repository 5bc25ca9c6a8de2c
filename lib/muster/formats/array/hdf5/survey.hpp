#pragma once

#include <muster/formats/array/hdf5/elements.hpp>

namespace muster::formats::hdf5 {

/// Of a netCDF file of any kind, or an HDF5 file. `files` is how many share the memory.
[[nodiscard]] Inventory read_inventory(const Context& context, const InputPointer& file,
                                       protocol::SurveyOptions options, std::size_t files, ElementsMaker& maker);

}  // namespace muster::formats::hdf5
