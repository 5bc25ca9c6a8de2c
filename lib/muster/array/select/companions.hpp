#pragma once

// The variables without which CF's readers cannot make sense of another.

#include <muster/array/dataset.hpp>

namespace muster::array {

/// The words of an attribute's `text` that name variables. "area: cell_area" has one, and "crs: x y" three.
[[nodiscard]] std::vector<std::string_view> names_in(std::string_view attribute, std::string_view text);

/// Adds the choices' coordinates, and what their attributes name as bounds, cell measures, grid mapping and
/// quantization, unless those are `excluded`. Each is cut along the same axes, even if it has been chosen whole. One
/// that is needed in several cuts gets copies such as "lat_2", and the choices' axes and attributes name their own.
void add_companions(const Dataset& dataset, const std::vector<bool>& excluded, std::vector<Choice>& choices);

}  // namespace muster::array
