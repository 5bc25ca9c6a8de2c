#pragma once

#include <muster/array/join/join.hpp>
#include <muster/array/subscript.hpp>

namespace muster::array {

/// The variables that a name or a pattern stands for. A variable's whole name hides the others that it would match as
/// a last part or as a pattern.
[[nodiscard]] std::vector<std::size_t> matching(const Dataset& dataset, std::string_view name);

/// Whether one of a request's `variables` matches anything.
[[nodiscard]] bool names_any(const Dataset& dataset, std::string_view text);

/// Gives each choice the `filler` that the dataset's options have for it. Throws if a value fits no variable.
void set_fillers(const Dataset& dataset, std::vector<Choice>& choices);

}  // namespace muster::array
