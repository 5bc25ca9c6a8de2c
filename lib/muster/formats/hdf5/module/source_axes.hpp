#pragma once

// Axis names from dimension scales and labels, which is also how netCDF-4 stores its dimensions.

#include <muster/formats/hdf5/module/source_types.hpp>

namespace muster::formats::hdf5::source {

/// A dataset with all its attributes, those for bookkeeping included.
struct FoundDataset {
    StoredArray array;
    haddr_t address = HADDR_UNDEF;
    /// As `read_scales` gives them.
    std::vector<haddr_t> scales;
    bool first_is_unlimited = false;
};

/// Makes the datasets the inventory's arrays, with their axes' names and without the bookkeeping. Unless `as_hdf5`, a
/// file that netCDF wrote also gets its dimensions.
void take_datasets(Inventory& inventory, std::vector<FoundDataset> datasets, bool as_hdf5);

}  // namespace muster::formats::hdf5::source
