#pragma once

// What staging's processes say to each other. A writer sends its file's frames, each with its type after it: records to
// every reader, and a tile to the one that owns its place. The readers answer with the notices of `StageLink`.

#include <muster/array/grid.hpp>
#include <muster/base/wide.hpp>
#include <muster/mpi/staging/stage.hpp>
#include <muster/mpi/transport.hpp>

namespace muster::mpi::wire {

enum Tag : std::uint8_t { notice_tag, frame_tag, request_tag, reply_tag };

/// In the place of a frame's type.
constexpr std::uint8_t closed = 0;
constexpr std::uint8_t abandoned = 1;

[[nodiscard]] constexpr bool is_last(std::uint8_t type) { return type == closed || type == abandoned; }

/// Each reader owns a slab of whole tiles along the slowest axis that has enough. Blocks with no place go by their
/// writer.
[[nodiscard]] inline std::size_t owner_of(const array::Variable& variable, const array::Coords& shape,
                                          const array::Coords& cell, std::int64_t writer, std::size_t readers) {
    if (variable.local || shape.empty()) {
        return static_cast<std::size_t>(std::max<std::int64_t>(writer, 0)) % readers;
    }
    const array::Coords tile = array::tile_shape(shape, variable.type.size);
    const auto tiles = [&](std::size_t axis) {
        return static_cast<std::size_t>(array::divide_up(shape[axis], tile[axis]));
    };
    std::size_t best = 0;
    for (std::size_t axis = 1; axis < shape.size() && tiles(best) < readers; ++axis) {
        best = tiles(axis) > tiles(best) ? axis : best;
    }
    return static_cast<std::size_t>(UnsignedWide{static_cast<std::uint64_t>(cell[best] / tile[best])} * readers /
                                    tiles(best));
}

}  // namespace muster::mpi::wire
