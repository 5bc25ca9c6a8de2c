#pragma once

#include <muster/array/variable.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace muster::array {

/// The most bytes in one array. It keeps every sum and product of indices inside 64 bits.
constexpr std::int64_t max_array_size = std::int64_t{1} << 61U;

/// Whether `shape` has no negative length and stays within `max_axes` and `max_array_size`.
[[nodiscard]] MUSTER_INTERNAL bool fits(const Coords& shape, std::size_t element_size);
[[nodiscard]] MUSTER_INTERNAL Coords reversed(const Coords& coords);
/// As in "4x13x18"; "scalar" without axes.
[[nodiscard]] MUSTER_INTERNAL std::string to_text(const Coords& coords);

[[nodiscard]] MUSTER_INTERNAL Box intersection(const Box& a, const Box& b);
/// The smallest box that holds both.
[[nodiscard]] MUSTER_INTERNAL Box hull(const Box& a, const Box& b);
/// As in "[0:4, 8:12]".
[[nodiscard]] MUSTER_INTERNAL std::string to_text(const Box& box);

}  // namespace muster::array
