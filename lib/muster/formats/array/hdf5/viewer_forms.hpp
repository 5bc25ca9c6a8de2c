#pragma once

// The forms that arrays take in the HDF5 file of an XDMF output. Viewers read only whole datasets, and know no fill
// values.

#include <muster/formats/array/gridded/inventory.hpp>

namespace muster::formats::hdf5 {

/// The dataset that has one step of the array at `path`.
[[nodiscard]] std::string path_of_step(std::string_view path, array::Step step);
/// The mark `first_step`.
[[nodiscard]] array::Attribute first_step_mark(const std::vector<array::Step>& steps, std::string_view axis);

/// Exchanges `fill`, a float or a double, with a NaN that no arithmetic gives. Doing so again gives back every bit.
void exchange_with_nan(ByteSpan cells, ByteView fill);

/// Gives the arrays their own forms again, and drops what was only made for viewers. Throws if a step is missing.
void undo_viewer_forms(Inventory& inventory);

}  // namespace muster::formats::hdf5
