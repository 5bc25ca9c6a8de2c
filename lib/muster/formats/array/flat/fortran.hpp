#pragma once

#include <muster/formats/array/placing/piece.hpp>

namespace muster::formats::fortran {

/// Sequential unformatted files, whose records `Placing::records` describes.
extern const PieceFormat pieces;

}  // namespace muster::formats::fortran
