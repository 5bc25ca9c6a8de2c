#pragma once

// HDF5's types and spaces as muster's. Call these under the lock.

#include <muster/formats/array/gridded/datatype.hpp>
#include <muster/formats/array/gridded/inventory.hpp>
#include <muster/formats/array/hdf5/helper/file.hpp>

namespace muster::formats::hdf5::source {

/// Without its name. Nothing if its elements are not whole in themselves, as references are not, or if it has a number
/// that muster lacks.
[[nodiscard]] std::optional<gridded::Datatype> read_type(hid_t type);
/// `HADDR_UNDEF` unless it is a named type.
[[nodiscard]] haddr_t address_of_type(hid_t type);
/// For messages about a type that cannot be read: "a type with references".
[[nodiscard]] std::string_view describe_type(hid_t type);
[[nodiscard]] array::Coords shape_of(hid_t space);

/// The strings that `read` puts in the buffer it is given, which has room for all those of `space`.
[[nodiscard]] std::vector<std::string> read_strings(hid_t type, hid_t space,
                                                    const std::function<herr_t(void* buffer)>& read);

}  // namespace muster::formats::hdf5::source
