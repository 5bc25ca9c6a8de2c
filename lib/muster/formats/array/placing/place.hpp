#pragma once

#include <muster/array/join/join.hpp>
#include <muster/formats/array/placing/piece.hpp>

namespace muster::formats {

/// Completes probed pieces: their names, boxes, shapes and ranks. Throws if the options do not say enough, or do not
/// fit the files.
void place(const Context& context, std::span<Piece> pieces, const Placing& placing, const array::JoinOptions& join);

}  // namespace muster::formats
