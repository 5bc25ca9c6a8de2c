#pragma once

// A dense array, cell by cell, to hold the library against; and random ways to cut one up.

#include <support/property.hpp>

#include <muster/array/box.hpp>

#include <vector>

namespace muster::test {

using array::Box;
using array::Coords;

/// Every combination of one number from each list, in C order.
inline std::vector<Coords> combinations(const std::vector<Coords>& lists) {
    std::vector<Coords> all{{}};
    for (const Coords& list : lists) {
        std::vector<Coords> longer;
        for (const Coords& start : all) {
            for (const std::int64_t number : list) {
                longer.push_back(start);
                longer.back().push_back(number);
            }
        }
        all = std::move(longer);
    }
    return all;
}

inline std::vector<Coords> cells_of(const Box& box) {
    std::vector<Coords> lists(box.axes());
    for (std::size_t axis = 0; axis < box.axes(); ++axis) {
        for (std::int64_t index = box.origin[axis]; index < box.origin[axis] + box.shape[axis]; ++index) {
            lists[axis].push_back(index);
        }
    }
    return combinations(lists);
}

inline std::size_t flat_index(const Coords& shape, const Coords& cell) {
    std::int64_t flat = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        flat = flat * shape[axis] + cell[axis];
    }
    return flat;
}

inline Coords random_shape() {
    const std::int64_t axes = pick::between(0, 5);
    const Coords longest{1, 60, 20, 9, 5, 4};
    Coords shape(axes);
    for (std::int64_t& length : shape) {
        length = pick::between(1, longest[axes]);
    }
    return shape;
}

inline Box random_box(const Coords& shape) {
    Box box = Box::whole(shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        box.origin[axis] = pick::between(0, shape[axis] - 1);
        box.shape[axis] = pick::between(1, shape[axis] - box.origin[axis]);
    }
    return box;
}

inline Box with_range(Box box, std::size_t axis, std::int64_t begin, std::int64_t end) {
    box.shape[axis] = end - begin;
    box.origin[axis] += begin;
    return box;
}

/// Five boxes that fill `box`, no two of which share a whole face. It needs three cells along both axes.
inline std::vector<Box> pinwheel(const Box& box, std::size_t a, std::size_t b) {
    const std::int64_t a1 = pick::between(1, box.shape[a] - 2);
    const std::int64_t a2 = pick::between(a1 + 1, box.shape[a] - 1);
    const std::int64_t b1 = pick::between(1, box.shape[b] - 2);
    const std::int64_t b2 = pick::between(b1 + 1, box.shape[b] - 1);
    return {with_range(with_range(box, a, 0, a1), b, 0, b2), with_range(with_range(box, a, 0, a2), b, b2, box.shape[b]),
            with_range(with_range(box, a, a2, box.shape[a]), b, b1, box.shape[b]),
            with_range(with_range(box, a, a1, box.shape[a]), b, 0, b1),
            with_range(with_range(box, a, a1, a2), b, b1, b2)};
}

/// Disjoint boxes that fill `box`: uneven cuts and pinwheels, one inside the other.
inline std::vector<Box> random_decomposition(const Box& box) {
    std::vector<Box> boxes{box};
    for (std::int64_t cuts = box.axes() == 0 ? 0 : pick::between(0, 8); cuts > 0; --cuts) {
        std::swap(boxes.back(), boxes[pick::between(0, std::ssize(boxes) - 1)]);
        const Box old = boxes.back();
        const auto a = static_cast<std::size_t>(pick::between(0, std::ssize(old.shape) - 1));
        const std::size_t b = (a + 1) % old.axes();
        std::vector<Box> parts{old};
        if (a != b && old.shape[a] > 2 && old.shape[b] > 2 && pick::coin()) {
            parts = pinwheel(old, a, b);
        } else if (old.shape[a] > 1) {
            const std::int64_t cut = pick::between(1, old.shape[a] - 1);
            parts = {with_range(old, a, 0, cut), with_range(old, a, cut, old.shape[a])};
        }
        boxes.pop_back();
        boxes.insert(boxes.end(), parts.begin(), parts.end());
    }
    return boxes;
}

}  // namespace muster::test
