#pragma once

// Where a dataset's chunks lie, and whether muster can decode them. Call these under the lock.

#include <muster/formats/array/hdf5/helper/file.hpp>
#include <muster/formats/array/hdf5/protocol.hpp>

namespace muster::formats::hdf5::source {

/// From the dataset's creation properties.
[[nodiscard]] protocol::Filters filters_of(hid_t creation, std::size_t element_size);

[[nodiscard]] protocol::Page locate_chunks(File& file, hid_t dataset, const protocol::Dataset& described,
                                           std::int64_t page);
/// For the survey, which saves opening the file again. Empty if they are too many, or would take long to find.
[[nodiscard]] std::vector<protocol::Place> locate_all_chunks(File& file, hid_t dataset,
                                                             const protocol::Dataset& described);

}  // namespace muster::formats::hdf5::source
