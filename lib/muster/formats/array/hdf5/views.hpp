#pragma once

#include <muster/formats/array/format.hpp>
#include <muster/formats/array/gridded/parts.hpp>

namespace muster::formats::hdf5 {

/// A folder often holds a file of virtual datasets beside the pieces that those join. Returns the positions of the
/// `files` that such a view stands for, which are to be left out. Throws if the output would replace a view's source.
/// Any of `files` may be null.
[[nodiscard]] std::vector<std::size_t> find_viewed_files(const Context& context,
                                                         std::span<const FileParts* const> files,
                                                         const ArrayInputOptions& options);

}  // namespace muster::formats::hdf5
