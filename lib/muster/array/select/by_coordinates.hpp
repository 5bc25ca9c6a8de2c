#pragma once

#include <muster/array/dataset.hpp>

namespace muster::array {

/// The subscripts of variable `number`, from a list that has "COORDINATE~VALUE" or "COORDINATE~LOW:HIGH" among them.
[[nodiscard]] std::vector<Subscript> subscripts_by_coordinates(const Dataset& dataset, std::size_t number,
                                                               std::string_view text);

}  // namespace muster::array
