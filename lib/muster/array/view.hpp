#pragma once

#include <muster/array/box.hpp>
#include <muster/array/element_type.hpp>

namespace muster::array {

/// The cells of a box, somewhere in memory. It owns nothing.
struct MUSTER_INTERNAL View {
    /// The cell at the box's origin.
    std::uint8_t* data = nullptr;
    std::size_t element_size = 1;
    Box box;
    /// In bytes; of either sign.
    Coords strides;

    /// Cells that follow one another in C order.
    [[nodiscard]] static View dense(void* data, std::size_t element_size, Box box);
    /// A dense view of `storage`, which it resizes.
    [[nodiscard]] static View in(Bytes& storage, std::size_t element_size, const Box& box);

    [[nodiscard]] std::uint8_t* at(const Coords& index) const;
    [[nodiscard]] View part(const Box& inner) const { return {at(inner.origin), element_size, inner, strides}; }
    [[nodiscard]] std::size_t size_in_bytes() const { return volume(box.shape) * element_size; }
    [[nodiscard]] bool is_dense() const;
    /// The cells in C order: in place if they lie so, and otherwise copied to `storage`.
    [[nodiscard]] ByteView gather(Bytes& storage) const;
};

/// Both have one shape, wherever their origins are. Elements that are wider in `to` are padded with zeros.
MUSTER_INTERNAL void copy(const View& from, const View& to);
/// `element` is padded with zeros.
MUSTER_INTERNAL void fill(const View& view, ByteView element);
/// Gives foreign elements their one native form: little-endian, with zeros for padding. Equal values then compare
/// equal, and nothing stray from a writer's memory is passed on.
MUSTER_INTERNAL void normalise(ByteSpan elements, const StoredType& stored);
[[nodiscard]] MUSTER_INTERNAL bool needs_normalising(const StoredType& stored);

}  // namespace muster::array
