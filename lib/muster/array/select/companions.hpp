#pragma once

// The variables without which CF's readers cannot make sense of another.

#include <muster/array/dataset.hpp>

namespace muster::array {

/// Adds the choices' coordinates, and what their attributes name as bounds, cell measures and grid mapping, unless
/// those are `excluded`. Each is cut along the same axes, even if it has been chosen whole. One that is needed in
/// several cuts gets copies such as "lat_2", and the choices' axes and attributes name their own.
void add_companions(const Dataset& dataset, const std::vector<bool>& excluded, std::vector<Choice>& choices);

}  // namespace muster::array
