#pragma once

// Axis names from dimension scales and labels, which is also how netCDF-4 stores its dimensions.

#include <muster/formats/array/hdf5/helper/objects.hpp>

namespace muster::formats::hdf5::source {

/// Whether it stands for a netCDF dimension that has no coordinate variable.
[[nodiscard]] bool is_only_a_dimension(const FoundDataset& dataset);

/// Gives the inventory its dimensions, and the datasets their axes' names and lengths, in place of the attributes for
/// bookkeeping.
void take_netcdf_axes(Inventory& inventory, std::vector<FoundDataset>& datasets);
/// Likewise gives the datasets their axes' names. Returns the marks of each, for its scales and its maximum shape.
[[nodiscard]] std::vector<std::vector<array::Attribute>> take_hdf5_axes(std::vector<FoundDataset>& datasets,
                                                                        Account& account);

}  // namespace muster::formats::hdf5::source
