#pragma once

#include <muster/formats/array/hdf5/remote_file.hpp>

namespace muster::formats::hdf5 {

/// Cells past the dataset's shape, which netCDF shows when another variable has made a dimension longer, read as if
/// they had never been written. So do those that are salvaged around. Throws `Malformed` if `storage` makes no sense.
[[nodiscard]] std::shared_ptr<const Elements> make_elements(const Context& context,
                                                            std::shared_ptr<const RemoteFile> file,
                                                            protocol::Storage storage);

}  // namespace muster::formats::hdf5
