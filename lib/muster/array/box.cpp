#include <muster/array/box.hpp>

#include <algorithm>

namespace muster::array {

std::int64_t volume(const Coords& shape) {
    std::int64_t cells = 1;
    for (const std::int64_t length : shape) {
        cells *= length;
    }
    return cells;
}

bool fits(const Coords& shape, std::size_t element_size) {
    auto bytes = static_cast<std::int64_t>(std::max<std::size_t>(element_size, 1));
    for (const std::int64_t length : shape) {
        if (length < 0 || __builtin_mul_overflow(bytes, std::max<std::int64_t>(length, 1), &bytes)) {
            return false;
        }
    }
    return shape.size() <= max_axes && bytes <= max_array_size;
}

Coords reversed(const Coords& coords) { return {coords.rbegin(), coords.rend()}; }

std::string to_text(const Coords& coords) {
    std::string text;
    for (const std::int64_t number : coords) {
        text.append(text.empty() ? "" : "x").append(std::to_string(number));
    }
    return coords.empty() ? "scalar" : text;
}

bool Box::contains(const Box& other) const {
    for (std::size_t axis = 0; axis < axes(); ++axis) {
        if (other.origin[axis] < origin[axis] || other.end(axis) > end(axis)) {
            return false;
        }
    }
    return true;
}

bool Box::meets(const Box& other) const {
    for (std::size_t axis = 0; axis < axes(); ++axis) {
        if (std::max(origin[axis], other.origin[axis]) >= std::min(end(axis), other.end(axis))) {
            return false;
        }
    }
    return true;
}

bool Box::lies_in(const Coords& array_shape) const {
    if (origin.size() != array_shape.size() || shape.size() != array_shape.size()) {
        return false;
    }
    for (std::size_t axis = 0; axis < axes(); ++axis) {
        if (origin[axis] < 0 || shape[axis] < 0 || origin[axis] > array_shape[axis] ||
            shape[axis] > array_shape[axis] - origin[axis]) {
            return false;
        }
    }
    return true;
}

Box intersection(const Box& a, const Box& b) {
    Box common = a;
    for (std::size_t axis = 0; axis < a.axes(); ++axis) {
        common.origin[axis] = std::max(a.origin[axis], b.origin[axis]);
        common.shape[axis] = std::max<std::int64_t>(std::min(a.end(axis), b.end(axis)) - common.origin[axis], 0);
    }
    return common;
}

Box hull(const Box& a, const Box& b) {
    Box both = a;
    for (std::size_t axis = 0; axis < a.axes(); ++axis) {
        both.origin[axis] = std::min(a.origin[axis], b.origin[axis]);
        both.shape[axis] = std::max(a.end(axis), b.end(axis)) - both.origin[axis];
    }
    return both;
}

std::string to_text(const Box& box) {
    std::string text = "[";
    for (std::size_t axis = 0; axis < box.axes(); ++axis) {
        text.append(axis == 0 ? "" : ", ").append(std::to_string(box.origin[axis]));
        text.append(":").append(std::to_string(box.end(axis)));
    }
    return text + "]";
}

}  // namespace muster::array
