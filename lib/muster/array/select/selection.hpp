#pragma once

#include <muster/array/join/join.hpp>
#include <muster/array/subscript.hpp>

namespace muster::array {

/// Whether one of a request's `variables` matches anything.
[[nodiscard]] bool names_any(const Dataset& dataset, std::string_view text);

/// Gives each choice the `filler` that the dataset's options have for it. Throws if a value fits no variable.
void set_fillers(const Dataset& dataset, std::vector<Choice>& choices);

}  // namespace muster::array
