#pragma once

#include <muster/formats/array/gridded/parts.hpp>
#include <muster/formats/array_formats.hpp>

namespace muster::formats::tiling {

/// Gives the files their ranks on the process grid, and places the parts whose axes have the names of those that it
/// divides. Does nothing if no part with the grid's number of axes has names.
void place_by_grid(const Context& context, std::span<FileParts> files, const ArrayInputOptions& options);

}  // namespace muster::formats::tiling
