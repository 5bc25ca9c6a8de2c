#pragma once

#include <muster/array/dataset.hpp>

#include <functional>

namespace muster::array {

/// Those of a variable's steps that the user has asked for.
using ChosenSteps = std::function<std::vector<Step>(std::size_t variable)>;

/// The subscripts of variable `number`, from a list that has "COORDINATE~VALUE" or "COORDINATE~LOW:HIGH" among them.
/// Throws if those cells move between the chosen steps.
[[nodiscard]] std::vector<Subscript> subscripts_by_coordinates(const Dataset& dataset, std::size_t number,
                                                               std::string_view text, const ChosenSteps& chosen_steps);

}  // namespace muster::array
