#pragma once

#include <muster/formats/array/format.hpp>

namespace muster::formats::fortran {

/// Sequential unformatted files, whose records `Placing::records` describes.
extern const PieceFormat pieces;

extern const ArrayFormat format;

}  // namespace muster::formats::fortran
