#pragma once

// The variables without which CF's readers cannot make sense of another.

#include <muster/array/dataset.hpp>

#include <functional>

namespace muster::array {

/// The words of an attribute's `text` that name variables. "area: cell_area" has one, and "crs: x y" three.
[[nodiscard]] std::vector<std::string_view> names_in(std::string_view attribute, std::string_view text);

/// For a coordinate whose attributes name no bounds: NAME_bnds or NAME_bounds, if that has two ends for each cell.
[[nodiscard]] std::optional<std::size_t> unnamed_bounds_of(const Dataset& dataset, std::size_t coordinate);

/// Takes the names for which `is_gone` holds out of "ancillary_variables". If it holds for one in "formula_terms", all
/// of that goes, since the other terms are of no use then. Returns those terms.
std::vector<std::string> drop_references(Variable& variable, const std::function<bool(std::string_view)>& is_gone);

/// Does that for the variables of the dataset that are not among the choices.
void drop_references_to_others(const Dataset& dataset, std::vector<Choice>& choices);

/// Adds the choices' coordinates, and what their attributes name as bounds, cell measures, grid mapping and
/// quantization, unless those are `excluded`. Each is cut along the same axes, even if it has been chosen whole. One
/// that is needed in several cuts gets copies such as "lat_2", and the choices' axes and attributes name their own.
void add_companions(const Dataset& dataset, const std::vector<bool>& excluded, std::vector<Choice>& choices);

}  // namespace muster::array
