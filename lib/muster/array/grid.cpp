#include <muster/array/grid.hpp>

#include <algorithm>

namespace muster::array {

bool advance(Coords& index, const Box& box, std::size_t axes) {
    for (std::size_t axis = axes; axis-- > 0;) {
        if (++index[axis] < box.end(axis)) {
            return true;
        }
        index[axis] = box.origin[axis];
    }
    return false;
}

void for_each_cell(const Box& box, const Coords& cell, const Box& part,
                   const std::function<void(const Box&, std::int64_t)>& visit) {
    if (!box.meets(part)) {
        return;
    }
    Box range = intersection(box, part);
    for (std::size_t axis = 0; axis < box.axes(); ++axis) {
        const std::int64_t end = divide_up(range.end(axis) - box.origin[axis], cell[axis]);
        range.origin[axis] = (range.origin[axis] - box.origin[axis]) / cell[axis];
        range.shape[axis] = end - range.origin[axis];
    }
    Coords index = range.origin;
    Box current = box;
    do {
        for (std::size_t axis = 0; axis < box.axes(); ++axis) {
            current.origin[axis] = box.origin[axis] + index[axis] * cell[axis];
            current.shape[axis] = std::min(cell[axis], box.end(axis) - current.origin[axis]);
        }
        visit(current, cell_position(box, cell, current.origin));
    } while (advance(index, range, box.axes()));
}

std::int64_t cell_count(const Coords& shape, const Coords& cell) {
    std::int64_t count = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        count *= divide_up(shape[axis], cell[axis]);
    }
    return count;
}

std::int64_t cell_position(const Box& box, const Coords& cell, const Coords& index) {
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < box.axes(); ++axis) {
        position = position * divide_up(box.shape[axis], cell[axis]) + (index[axis] - box.origin[axis]) / cell[axis];
    }
    return position;
}

Box cell_at(const Box& box, const Coords& cell, std::int64_t position) {
    Box found = box;
    for (std::size_t axis = box.axes(); axis-- > 0;) {
        const std::int64_t count = divide_up(box.shape[axis], cell[axis]);
        found.origin[axis] += position % count * cell[axis];
        found.shape[axis] = std::min(cell[axis], box.end(axis) - found.origin[axis]);
        position /= count;
    }
    return found;
}

Coords tile_shape(const Coords& chunk, std::size_t element_size) {
    // Small tiles make thin regions quick, but each byte plane should be long enough to repay its Huffman table.
    const std::int64_t tile_size = std::int64_t{1} << (element_size <= 4 ? 17U : 18U);
    const std::int64_t most_cells = tile_size / static_cast<std::int64_t>(element_size);
    Coords tile(chunk.size(), 1);
    for (bool grew = true; grew;) {
        grew = false;
        for (std::size_t axis = chunk.size(); axis-- > 0;) {
            const std::int64_t longer = std::min(2 * tile[axis], chunk[axis]);
            if (longer > tile[axis] && volume(tile) / tile[axis] * longer <= most_cells) {
                tile[axis] = longer;
                grew = true;
            }
        }
    }
    return tile;
}

Coords slab_shape(const Coords& shape, std::int64_t cells) {
    Coords slab(shape.size(), 1);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        slab[axis] = std::max<std::int64_t>(std::min(shape[axis], cells), 1);
        cells /= std::max<std::int64_t>(shape[axis], 1);
    }
    return slab;
}

}  // namespace muster::array
