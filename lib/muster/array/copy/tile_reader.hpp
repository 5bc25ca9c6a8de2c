#pragma once

#include <muster/array/grid.hpp>
#include <muster/array/sink.hpp>

namespace muster::array {

/// A sink that only looks at the values, in tiles of the native size and in any order.
class TileReader : public Sink {
public:
    [[nodiscard]] Needs needs() const override { return {.holes = Holes::recorded, .in_order = false}; }
    [[nodiscard]] Coords tile_shape(const Coords& chunk, std::size_t element_size) const override {
        return array::tile_shape(chunk, element_size);
    }
    void begin(const Dataset& /*dataset*/, const Selection& /*selection*/, const Identity& /*identity*/) override {}
};

/// The range of a tile, as `value_range` gives it, without any of `fills`.
[[nodiscard]] Bytes range_without(const std::vector<Bytes>& fills, const ElementType& type, ByteView elements);

/// A flag for each cell of `box` in C order, or nothing if all have values.
[[nodiscard]] Bytes presence(const Assembly& assembly, const Box& box);

}  // namespace muster::array
