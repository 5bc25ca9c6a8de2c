#pragma once

#include <muster/array/join/join.hpp>
#include <muster/formats/array/placing/piece.hpp>

namespace muster::formats {

/// Gives each piece its rank, offset, count and shape as a block of `placing.grid`. `join` says which pieces belong
/// to one step. Pieces that have a count keep it.
void place_on_grid(std::span<Piece* const> pieces, const Placing& placing, const array::JoinOptions& join);

}  // namespace muster::formats
