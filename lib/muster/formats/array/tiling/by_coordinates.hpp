#pragma once

#include <muster/formats/array/gridded/parts.hpp>
#include <muster/formats/array_formats.hpp>

namespace muster::formats::tiling {

/// Places the files whose 1-D coordinates differ as the tiles of one grid, and numbers them as ranks by their places.
/// Leaves the files alone if they have equal coordinates, or if any has been placed. Throws if they make no grid, or
/// if stray pieces remain without a place.
void place_by_coordinates(const Context& context, std::span<FileParts> files, const ArrayInputOptions& options);

}  // namespace muster::formats::tiling
