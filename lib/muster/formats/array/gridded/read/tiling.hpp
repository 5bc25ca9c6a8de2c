#pragma once

#include <muster/array/select/joined_field.hpp>
#include <muster/formats/array/gridded/plan.hpp>

namespace muster::formats::gridded {

/// As `GridReader::tiling`. `field` is the array at its first step, or null if it is made of other things.
[[nodiscard]] std::vector<array::Coords> tiling_of(const Array& array, const array::JoinedField* field);

}  // namespace muster::formats::gridded
