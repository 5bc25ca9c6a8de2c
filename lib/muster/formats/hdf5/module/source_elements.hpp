#pragma once

// Reading a dataset's cells. The library is serial, so wherever it can be done it only says where the bytes are, and
// they are read and inflated outside its lock.

#include <muster/formats/hdf5/module/source_types.hpp>

namespace muster::formats::hdf5::source {

struct DatasetInfo {
    std::shared_ptr<File> file;
    std::string path;
    /// A string's size is that of the longest.
    array::StoredType stored;
    array::Coords shape;
    /// What cells that were never written hold; empty for zeros.
    Bytes blank;
};

/// Call it under the lock, with the dataset and its creation properties. It completes `info`. Cells past the shape,
/// which netCDF shows when another variable has made a dimension longer, read as blank.
[[nodiscard]] std::shared_ptr<const Elements> open_elements(hid_t dataset, hid_t creation, DatasetInfo& info);

}  // namespace muster::formats::hdf5::source
