#pragma once

#include <muster/array/join/join.hpp>

namespace muster::array {

/// Takes the subscripts of variable `number`, as typed, and puts "#AXIS=INDEX" in the place of those that read
/// "COORDINATE~VALUE". Throws if a value lies outside the grid.
[[nodiscard]] std::string resolve_nearest(const Dataset& dataset, std::size_t number, std::string_view subscripts);

}  // namespace muster::array
