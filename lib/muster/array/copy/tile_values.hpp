#pragma once

// For sinks that look at the values of a tile.

#include <muster/array/copy/output_field.hpp>
#include <muster/array/grid.hpp>

namespace muster::array {

/// The range of a tile, as `value_range` gives it, without any of `fills`.
[[nodiscard]] Bytes range_without(const std::vector<Bytes>& fills, const ElementType& type, ByteView elements);

/// A flag for each cell of `box` in C order, or nothing if all have values.
[[nodiscard]] Bytes presence(const Assembly& assembly, const Box& box);

}  // namespace muster::array
