#pragma once

// All that the walk through a file finds, before it is known whether netCDF wrote it.

#include <muster/formats/array/hdf5/helper/attributes.hpp>
#include <muster/formats/array/hdf5/helper/elements.hpp>

namespace muster::formats::hdf5::source {

struct FoundGroup {
    std::string path;
    FoundAttributes attributes;
};

struct FoundDataset {
    /// Still without attributes and axis names.
    StoredArray array;
    /// With those for bookkeeping.
    FoundAttributes attributes;
    DatasetInfo info;
    FoundType type;
    haddr_t address = HADDR_UNDEF;
    /// For each axis, the addresses of its dimension scales.
    std::vector<std::vector<haddr_t>> scales;
    /// The maximum shape.
    std::vector<hsize_t> limits;
    /// HDF5's fill value; empty for zeros.
    Bytes unwritten;
    /// Empty unless this is a second name.
    std::string first_name;
    bool has_null_space = false;

    [[nodiscard]] const std::string& path() const { return array.variable.name; }
};

struct FoundObjects {
    std::vector<FoundGroup> groups;
    std::vector<FoundDataset> datasets;
    /// With their names.
    std::vector<FoundType> named_types;
    /// The marks of links, but for the second names of datasets.
    std::vector<array::Attribute> links;
};

/// Fills in the inventory, and its account. Unless `as_hdf5`, a file that netCDF wrote is taken as netCDF shows it.
/// Call it under the lock.
void take_objects(Inventory& inventory, FoundObjects objects, bool as_hdf5);

}  // namespace muster::formats::hdf5::source
