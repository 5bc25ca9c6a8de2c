#pragma once

#include <muster/formats/pieces/piece.hpp>

namespace muster::formats::fortran {

/// Sequential unformatted files, whose records `Placing::records` describes.
extern const PieceFormat pieces;

}  // namespace muster::formats::fortran
