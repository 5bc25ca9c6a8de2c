#pragma once

#include <muster/array/join/join.hpp>
#include <muster/formats/array/placing/piece.hpp>

namespace muster::formats {

/// Gives each piece its rank, offset, count and shape as a block of `placing.grid`. `join` says which pieces belong
/// to one step. Pieces that have a count keep it.
void place_on_grid(std::span<Piece* const> pieces, const Placing& placing, const array::JoinOptions& join);

/// Where a rank's block lies on `placing.grid`, slowest axis first.
[[nodiscard]] array::Coords block_of(const Placing& placing, std::int64_t rank);
/// Throws unless the files of these `names` are one for each block.
void require_full_grid(std::span<const std::string> names, const Placing& placing);

}  // namespace muster::formats
