#pragma once

#include <muster/base/export.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace muster::array {

/// One number for each axis, slowest axis first. A scalar has none.
using Coords = std::vector<std::int64_t>;

constexpr std::size_t max_axes = 16;
/// The most bytes in one array. It keeps every sum and product of indices inside 64 bits.
constexpr std::int64_t max_array_size = std::int64_t{1} << 61U;

/// The cells of an array of this shape, which must pass `fits`.
[[nodiscard]] MUSTER_API std::int64_t volume(const Coords& shape);
/// Whether `shape` has no negative length and stays within `max_axes` and `max_array_size`.
[[nodiscard]] MUSTER_API bool fits(const Coords& shape, std::size_t element_size);
[[nodiscard]] MUSTER_API Coords reversed(const Coords& coords);
/// As in "4x13x18"; "scalar" without axes.
[[nodiscard]] MUSTER_API std::string to_text(const Coords& coords);

/// The cells from `origin` up to, and without, `origin + shape`.
struct MUSTER_API Box {
    Coords origin;
    Coords shape;

    [[nodiscard]] static Box whole(const Coords& shape) { return {.origin = Coords(shape.size(), 0), .shape = shape}; }

    [[nodiscard]] std::size_t axes() const { return shape.size(); }
    [[nodiscard]] std::int64_t end(std::size_t axis) const { return origin[axis] + shape[axis]; }
    [[nodiscard]] bool empty() const { return volume(shape) == 0; }
    [[nodiscard]] bool contains(const Box& other) const;
    [[nodiscard]] bool meets(const Box& other) const;
    /// Safe for any numbers, so it can vet a box from outside.
    [[nodiscard]] bool lies_in(const Coords& array_shape) const;

    bool operator==(const Box&) const = default;
    bool operator<(const Box& other) const {
        return origin != other.origin ? origin < other.origin : shape < other.shape;
    }
};

[[nodiscard]] MUSTER_API Box intersection(const Box& a, const Box& b);
/// The smallest box that holds both.
[[nodiscard]] MUSTER_API Box hull(const Box& a, const Box& b);
/// As in "[0:4, 8:12]".
[[nodiscard]] MUSTER_API std::string to_text(const Box& box);

}  // namespace muster::array
