#pragma once

#include <muster/array/select/coordinate_cells.hpp>

namespace muster::array {

/// The cell at which the coordinates are nearest to the targets' values, which a note reports. Throws if these lie
/// outside the grid.
[[nodiscard]] Coords nearest_cell(const Assembly& described, std::span<const Target> targets);

}  // namespace muster::array
