#pragma once

#include <muster/array/reduce/outcome.hpp>

namespace muster::array {

/// Goes through the boxes of the outcomes' fields without reading a cell, and throws on what a copy would throw on:
/// holes, missing ranks and too much work. So it does if steps that are taken together have different cells.
/// Returns the outcomes that have holes, or no cells at all.
[[nodiscard]] std::set<const Outcome*> survey_inputs(const Dataset& dataset, const std::vector<Step>& steps,
                                                     std::span<const Outcome> outcomes);

}  // namespace muster::array
