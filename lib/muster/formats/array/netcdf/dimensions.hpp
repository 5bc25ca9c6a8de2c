#pragma once

// What a file's dimensions are to the model: its steps, and marks for what the names of axes do not say.

#include <muster/formats/array/netcdf/conventions.hpp>

namespace muster::formats::netcdf {

/// The name of the dimension whose records become steps; empty if there is none. A file that `is_alone` has no other
/// file's records to fit in with, so if it has none, its variables keep their shapes instead.
[[nodiscard]] std::string record_axis(const Inventory& inventory, bool is_alone);

/// In a file without records, makes records of each dimension whose coordinate has dates, and which comes first in all
/// that have it.
void unlimit_times(Inventory& inventory);

/// Marks each dimension that netCDF output would not define by itself, in its group and as it is.
void mark_dimensions(Inventory& inventory, const std::string& records);
/// Gives the marks of a tile's unused dimensions the lengths that they have in the whole, or drops them.
void widen_unused_dimensions(Inventory& inventory, const Tile& tile);

}  // namespace muster::formats::netcdf
