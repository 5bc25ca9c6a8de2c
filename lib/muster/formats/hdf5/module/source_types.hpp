#pragma once

// HDF5's types, spaces and attributes as muster's. Call these under the lock.

#include <muster/formats/hdf5/module/source_file.hpp>
#include <muster/formats/pieces/inventory.hpp>

namespace muster::formats::hdf5::source {

/// Nothing if muster has no such type. An enumeration is its integer, unless it is h5py's bool.
[[nodiscard]] std::optional<array::StoredType> stored_type(hid_t type);
/// For messages: "a compound type".
[[nodiscard]] std::string_view describe_type(hid_t type);
[[nodiscard]] array::Coords shape_of(hid_t space);

/// The strings that `read` puts in the buffer it is given, which has room for all those of `space`.
[[nodiscard]] std::vector<std::string> read_strings(hid_t type, hid_t space,
                                                    const std::function<herr_t(void* buffer)>& read);

/// In the order of their making, if the file has it. Those of other types are named in `omissions`, with their
/// `owner`; the references that tie dimension scales to datasets are not.
[[nodiscard]] std::vector<array::Attribute> read_attributes(hid_t object, const std::string& owner,
                                                            std::vector<std::string>& omissions);

/// The address of each axis's first dimension scale, or `HADDR_UNDEF`. Empty if the dataset has none.
[[nodiscard]] std::vector<haddr_t> read_scales(hid_t dataset, std::size_t axes);

}  // namespace muster::formats::hdf5::source
