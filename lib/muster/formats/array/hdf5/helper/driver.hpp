#pragma once

// A virtual file driver, through which libhdf5 reads an `InputFile`. Such a file needs no name, and we see each read.

#include <muster/formats/array/flat/stored_source.hpp>
#include <muster/formats/array/hdf5/helper/file.hpp>

#include <optional>

namespace muster::formats::hdf5::source {

/// Throws `Malformed` if the library refuses it. A disk that fails, now or later, ends the process with that error:
/// it is no damage, and the library or its caller might pass over it.
[[nodiscard]] Handle open_through_driver(const std::shared_ptr<BlockCache>& blocks);

/// Calls `read`, and returns the bytes of the file that the library meant to put in `buffer`, which stays as it is.
[[nodiscard]] std::optional<Extent> extent_read_into(ByteSpan buffer, const std::function<void()>& read);

}  // namespace muster::formats::hdf5::source
