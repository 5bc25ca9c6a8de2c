#pragma once

// HDF5 for ParaView and VisIt: NAME.xdmf describes the grids and times, and NAME.xdmf.h5 has the values.

#include <muster/formats/array/format.hpp>

namespace muster::formats::xdmf {

extern const ArrayFormat format;

}  // namespace muster::formats::xdmf
