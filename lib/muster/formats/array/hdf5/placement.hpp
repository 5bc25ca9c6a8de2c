#pragma once

// Placing the arrays of files that follow no convention, by what the user says.

#include <muster/formats/array/gridded/parts.hpp>
#include <muster/formats/array/placing/piece.hpp>
#include <muster/formats/array_formats.hpp>

namespace muster::formats::hdf5 {

/// Whether the options give any piece a place.
[[nodiscard]] bool places_pieces(const Placing& placing);

/// By --offset-attr or --grid. Without those the files are whole, and it throws if they look like pieces.
void place_files(const Context& context, std::span<FileParts> files, const ArrayInputOptions& options);
/// Each of `files` by its row of the manifest.
void place_rows(const Context& context, std::span<FileParts> files, std::span<const Piece> rows,
                const ArrayInputOptions& options);

}  // namespace muster::formats::hdf5
