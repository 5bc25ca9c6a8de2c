#pragma once

// Which datasets of files that follow no convention are pieces, and what their attributes say of their places.

#include <muster/formats/array/format.hpp>
#include <muster/formats/array/gridded/parts.hpp>
#include <muster/formats/array/placing/place.hpp>

namespace muster::formats::hdf5 {

/// By --offset-attr, --grid or their coordinates. Failing those the files are whole, and it throws if they look like
/// pieces.
void place_datasets(const Context& context, std::span<FileParts> files, const ArrayInputOptions& options);
/// Each of `files` by its row of the manifest.
void place_rows(const Context& context, std::span<FileParts> files, std::span<const Piece> rows,
                const ArrayInputOptions& options);

}  // namespace muster::formats::hdf5
