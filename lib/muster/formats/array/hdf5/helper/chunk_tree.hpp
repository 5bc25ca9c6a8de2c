#pragma once

// The B-tree of version 1 in which netCDF-4 files, and most other HDF5 files, list a dataset's chunks. The library
// searches it anew for each chunk, which takes a hundred times as long as walking it.

#include <muster/formats/array/hdf5/helper/file.hpp>
#include <muster/formats/array/hdf5/protocol.hpp>

#include <optional>

namespace muster::formats::hdf5::source {

/// The places of the chunks from position `first` to `end`. Nothing if the dataset has another kind of index, or if
/// anything in it is odd: the library is then the judge. Call it under the lock.
[[nodiscard]] std::optional<std::vector<protocol::Place>> walk_chunk_tree(File& file, hid_t dataset,
                                                                          const protocol::Dataset& described,
                                                                          std::int64_t first, std::int64_t end);

}  // namespace muster::formats::hdf5::source
