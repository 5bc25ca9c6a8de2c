#pragma once

#include <muster/array/select/coordinate_cells.hpp>

namespace muster::array {

/// The box around the cells at which all the coordinates lie in the targets' ranges, as a subscript for each of their
/// axes. Along one axis of longitudes it may cross the seam. Throws if there is no such cell.
[[nodiscard]] std::vector<Subscript> cells_in_ranges(const Assembly& described, std::span<const Target> targets);

}  // namespace muster::array
