#pragma once

// Where a field's cells go in the plan's arrays.

#include <muster/array/copy/output_field.hpp>
#include <muster/formats/array/gridded/plan.hpp>

namespace muster::formats::gridded {

/// Null if the field's variable is left out.
[[nodiscard]] const Slot* slot_of(const Plan& plan, const array::OutputField& field);

/// The same cells, with the axes and coordinates that they have in the output.
[[nodiscard]] array::View in_array(const Plan& plan, const array::OutputField& field, const Slot& slot,
                                   const array::View& tile);

/// The shape of the cells that are put into the array together.
[[nodiscard]] inline const array::Coords& unit_of(const Array& array) {
    return array.block.empty() ? array.chunk : array.block;
}

/// The numbers of the arrays that have missing steps.
[[nodiscard]] std::vector<std::size_t> padded_arrays(const Plan& plan);

/// The array's cells at `step`, if that is one of its missing steps.
[[nodiscard]] std::optional<array::Box> missing_layer(const Array& array, array::Step step);

}  // namespace muster::formats::gridded
