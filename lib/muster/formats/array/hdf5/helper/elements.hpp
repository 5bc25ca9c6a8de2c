#pragma once

// How a dataset's cells are stored, and the reading of those that muster cannot read itself. Call these under the lock.

#include <muster/formats/array/hdf5/helper/types.hpp>
#include <muster/formats/array/hdf5/protocol.hpp>

namespace muster::formats::hdf5::source {

struct DatasetInfo {
    std::shared_ptr<File> file;
    std::string path;
    /// A string's size is that of the longest.
    array::StoredType stored;
    array::Coords shape;
    /// What cells that were never written hold; empty for zeros.
    Bytes blank;
    gridded::Datatype::Padding padding = gridded::Datatype::Padding::nulls;
};

/// Takes the dataset and its creation properties, and completes `info`. May throw `VirtualDataset::Refusal`.
[[nodiscard]] std::shared_ptr<const Elements> open_elements(hid_t dataset, hid_t creation, DatasetInfo& info);
/// What muster needs to read elements that `open_elements` gave.
[[nodiscard]] const protocol::Storage& storage_of(const Elements& elements);

/// `into` is dense, lies in the dataset's shape and has its element size.
void read_cells(File& file, hid_t dataset, const protocol::Dataset& described, const array::View& into);

}  // namespace muster::formats::hdf5::source
