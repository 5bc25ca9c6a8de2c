#pragma once

// Reading the variables that describe others: coordinates, bounds and weights.

#include <muster/array/select/assembly.hpp>
#include <muster/array/tile_cache.hpp>

namespace muster::array {

/// A global variable's region at a step that it has. Both must outlive the result.
[[nodiscard]] Assembly plan_field(const Dataset& dataset, const Choice& choice, Step step);

/// Appends what the elements mean: unpacked, and NaN where they are missing.
void append_meanings(const Variable& variable, ByteView elements, Buffer<double>& out);

/// Visits what the region's cells mean, in C order, and leaves out those that are missing.
void for_each_meaning(const Assembly& assembly, const std::function<void(double)>& visit);

}  // namespace muster::array
