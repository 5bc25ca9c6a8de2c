#pragma once

// Looking at sources before they are joined.

#include <muster/array/source.hpp>

#include <set>

namespace muster::array {

/// Visits each definition once, with the first source that has it.
void for_each_definition(const Sources& sources, const std::function<void(const Source&, std::size_t variable)>& visit);

/// The names that they give to the axis of their steps.
[[nodiscard]] std::set<std::string, std::less<>> step_axes_of(const Sources& sources);

/// All that one source has of a small variable, in no particular order within a step. Steps without values are left
/// out.
[[nodiscard]] Series read_series(const Source& source, std::size_t variable);

}  // namespace muster::array
