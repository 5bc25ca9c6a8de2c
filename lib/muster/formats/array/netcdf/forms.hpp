#pragma once

#include <muster/formats/array/gridded/inventory.hpp>

namespace muster::formats::netcdf {

/// Undoes what a writer did to the types that netCDF lacks: booleans, texts of a fixed width, and lists of one.
void restore_forms(Inventory& inventory);

}  // namespace muster::formats::netcdf
