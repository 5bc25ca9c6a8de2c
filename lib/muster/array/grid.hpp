#pragma once

// Cutting boxes into equal cells.

#include <muster/array/box.hpp>

#include <functional>

namespace muster::array {

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return a / b + (a % b > 0 ? 1 : 0); }

/// Steps `index` to the next cell of `box` in C order, over its first `axes` axes. False after the last.
MUSTER_INTERNAL bool advance(Coords& index, const Box& box, std::size_t axes);

/// Cuts `box` into cells of shape `cell` from its origin on; those at the far edges are smaller. Visits, in C order,
/// the cells that meet `part`, each with its position among all the cells.
MUSTER_INTERNAL void for_each_cell(const Box& box, const Coords& cell, const Box& part,
                                   const std::function<void(const Box&, std::int64_t)>& visit);
[[nodiscard]] MUSTER_INTERNAL std::int64_t cell_count(const Coords& shape, const Coords& cell);
/// The position of the cell that holds `index`.
[[nodiscard]] MUSTER_INTERNAL std::int64_t cell_position(const Box& box, const Coords& cell, const Coords& index);
/// The cell at a position.
[[nodiscard]] MUSTER_INTERNAL Box cell_at(const Box& box, const Coords& cell, std::int64_t position);

/// The near-cubic tiles in which a chunk is stored. Their sides are powers of two, so that the tiles of evenly cut
/// pieces are also tiles of the whole.
[[nodiscard]] MUSTER_INTERNAL Coords tile_shape(const Coords& chunk, std::size_t element_size);
/// The largest cell of at most `cells` cells, and at least one, that is one run of `shape` in C order.
[[nodiscard]] MUSTER_INTERNAL Coords slab_shape(const Coords& shape, std::int64_t cells);

}  // namespace muster::array
