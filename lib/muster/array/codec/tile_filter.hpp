#pragma once

// What makes numbers compressible: each word becomes its difference from a prediction by its neighbours, zigzag-coded,
// and the bytes of equal weight are laid together as planes.

#include <muster/array/box.hpp>
#include <muster/array/codec/vector_code.hpp>
#include <muster/array/element_type.hpp>

namespace muster::array {

struct Filter {
    /// 1, 2, 4 or 8 bytes, and so many planes.
    std::size_t word_size = 1;
    /// Words are differenced at each of these distances in turn. 0 stands for not at all.
    std::size_t near_lag = 0;
    std::size_t far_lag = 0;
};

/// The filter that leaves the smallest differences in a sample of the tile.
[[nodiscard]] Filter choose_filter(const ElementType& type, const Coords& shape, ByteView elements);

/// `planes` has the size of `elements`, and gets the lowest bytes first.
void apply_filter(const Filter& filter, ByteView elements, ByteSpan planes, VectorCode code = best_vector_code());
void undo_filter(const Filter& filter, ByteView planes, ByteSpan elements, VectorCode code = best_vector_code());

/// One more lag, for the words that `apply_filter` will get. `differences` has their size.
void take_differences(std::size_t word_size, std::size_t lag, ByteView words, ByteSpan differences, VectorCode code);
void undo_differences(std::size_t word_size, std::size_t lag, ByteSpan words, VectorCode code);

}  // namespace muster::array
