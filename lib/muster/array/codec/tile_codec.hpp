#pragma once

// A tile's body: a summary, which the index repeats, and then the elements. These calls are safe on any thread.

#include <muster/array/codec/lattice.hpp>
#include <muster/array/tile_summary.hpp>
#include <muster/array/view.hpp>
#include <muster/base/bytes.hpp>

namespace muster::array {

/// Appends the body of a tile with these `cells`. They take less room if they lie on `lattice`, but need not.
void put_tile(Bytes& out, const ElementType& type, ByteView fill, const View& cells, int level,
              const Lattice& lattice = {});

[[nodiscard]] TileSummary get_tile_summary(ByteReader& reader);
/// Fills `elements`, or throws `Malformed` if the body does not hold exactly so many bytes.
void decode_tile(ByteView body, ByteSpan elements);

}  // namespace muster::array
