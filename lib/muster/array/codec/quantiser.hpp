#pragma once

// The tile filter for floats that have been rounded. Each becomes the number of its point on the lattice, and those
// numbers are differenced along the axes. It loses nothing itself: cells that are off the lattice are kept beside them.

#include <muster/array/codec/lattice.hpp>
#include <muster/array/codec/vector_code.hpp>

namespace muster::array {

struct QuantisedTile {
    static constexpr std::size_t most_lags = 4;

    Lattice lattice;
    /// Of a float: 4 or 8.
    std::size_t element_size = 0;
    /// Of the number of a point, less `base`: 4 or 8, and so many planes.
    std::size_t word_size = 0;
    std::int64_t base = 0;
    /// The words are differenced at each of these distances.
    std::vector<std::size_t> lags;
    /// As `apply_filter` lays them out.
    Bytes planes;
    /// Empty if every cell is its point. Otherwise a byte for each: the zigzag code of how many floats it lies from its
    /// point, or 255 if it is the next of the `literals`.
    Bytes marks;
    Bytes literals;
};

/// Fills `tile`, unless it returns false: too few of the elements lie on the lattice for that to pay.
[[nodiscard]] bool quantise(const ElementType& type, const Lattice& lattice, const Coords& shape, ByteView elements,
                            QuantisedTile& tile, VectorCode code = best_vector_code());
/// Gives back every bit. The planes must be those of so many `elements`, and the marks no more. Throws `Malformed` if
/// the marks and the literals disagree.
void dequantise(const QuantisedTile& tile, ByteSpan elements, VectorCode code = best_vector_code());

}  // namespace muster::array
