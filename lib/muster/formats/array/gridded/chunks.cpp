#include <muster/formats/array/gridded/chunks.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/memory/ledger.hpp>

#include <numeric>

namespace muster::formats::gridded {
namespace {

using array::Coords;
using array::divide_up;
using array::volume;

// The size of HDF5's default chunk cache.
constexpr std::int64_t usual_size = std::int64_t{1} << 20U;

// Cuts every axis into about as many parts, so that a slice along any of them reads the same share of the array.
// The components of a vector stay together.
Coords balanced_chunk(Coords chunk, std::int64_t cells) {
    for (const std::int64_t shortest : {4, 1}) {
        for (bool cut = true; cut;) {
            cut = false;
            for (std::int64_t& length : chunk) {
                if (length > shortest && volume(chunk) > cells) {
                    length = divide_up(length, 2);
                    cut = true;
                }
            }
        }
    }
    return chunk;
}

// The shortest length that cuts an axis into no more parts than `most` does, and so pads the last one least.
std::int64_t evened(std::int64_t length, std::int64_t most) { return divide_up(length, divide_up(length, most)); }

// A length of up to `most` that divides an axis, if one is near. Otherwise the longest that pads it by at most a 64th.
std::int64_t dividing(std::int64_t length, std::int64_t most) {
    constexpr std::int64_t share = 64;
    for (std::int64_t part = most; 2 * part > most; --part) {
        if (length % part == 0) {
            return part;
        }
    }
    std::int64_t part = evened(length, most);
    while (divide_up(length, part) * part - length > length / share) {
        part = evened(length, part - 1);
    }
    return part;
}

// As `balanced_chunk`, but its lengths divide the axes, since a chunk that passes the end is stored whole. Short axes
// have the least choice. So they go first, and the others take the room that they leave.
Coords even_chunk(Coords open, std::int64_t cells) {
    std::vector<std::size_t> axes(open.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::sort(axes, {}, [&](std::size_t axis) { return std::pair(open[axis], axis); });
    Coords chunk(open.size());
    for (const std::size_t axis : axes) {
        const std::int64_t most = balanced_chunk(open, cells)[axis];
        const std::int64_t length = std::exchange(open[axis], 1);
        chunk[axis] = dividing(length, most);
        // Rows of a cell or two are slow to gather.
        if (axis + 1 == open.size() && 2 * chunk[axis] < most && length <= cells) {
            chunk[axis] = length;
        }
        cells /= chunk[axis];
    }
    return chunk;
}

void check_asked_for(const Context& context, const Array& array, Coords shape) {
    constexpr std::int64_t most_chunks = std::int64_t{1} << 22U;
    constexpr std::uint64_t largest = std::uint64_t{1} << 29U;  // Blosc's blocks end not far above.
    const std::uint64_t size = volume(array.chunk) * array.type.size;
    if (!array.steps.empty()) {
        shape.front() = 1;
    }
    if (array::cell_count(shape, array.chunk) > most_chunks) {
        fail(Fault::limit, "--chunks {} would cut '{}' into more than {} chunks", array::to_text(array.chunk),
             array.path, most_chunks);
    }
    // It is held as it is gathered, shuffled, compressed and queued.
    constexpr std::uint64_t copies = 4;
    if (size > std::min(largest_whole(context) / copies, largest)) {
        fail(Fault::limit, "--chunks: a chunk of '{}' would have {} bytes, past 512 MiB or an eighth of --memory",
             array.path, size);
    }
}

void complete_asked_for(const Context& context, Array& array) {
    const std::int64_t cells = std::max<std::int64_t>(usual_size / static_cast<std::int64_t>(array.type.size), 1);
    Coords shape = array.shape;
    std::ranges::replace(shape, 0, 1);
    if (!array.steps.empty() && array.chunk.front() == 0) {
        array.chunk.front() = 1;
    }
    Coords open = shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        open[axis] = array.chunk[axis] == 0 ? shape[axis] : 1;
        array.chunk[axis] = std::clamp<std::int64_t>(array.chunk[axis], 1, shape[axis]);
    }
    open = even_chunk(open, std::max<std::int64_t>(cells / volume(array.chunk), 1));
    std::ranges::transform(array.chunk, open, array.chunk.begin(), std::multiplies());
    check_asked_for(context, array, shape);
    if (array.steps.empty() || array.chunk.front() == 1) {
        return;
    }
    // Small chunks are put aside together, or each of their steps would be a write to the scratch file.
    const std::uint64_t block_size = std::clamp<std::uint64_t>(context.memory / 64, 1U << 16U, 1U << 22U);
    Coords grid = shape;
    std::ranges::transform(shape, array.chunk, grid.begin(), divide_up);
    grid.front() = 1;
    array.block =
        array::slab_shape(grid, static_cast<std::int64_t>(block_size / (volume(array.chunk) * array.type.size)));
    std::ranges::transform(array.block, array.chunk, array.block.begin(), std::multiplies());
}

}  // namespace

void choose_chunks(const Context& context, Plan& plan) {
    // Small steps share a chunk, and every array may have one such chunk half filled. Like the rest of the file, its
    // size depends neither on the threads nor on what else has a claim.
    constexpr std::uint64_t share = 8;
    const auto shared_size = static_cast<std::int64_t>(
        std::clamp<std::uint64_t>(largest_whole(context) / share / (plan.arrays.size() + 1), 1U << 12U, 1U << 17U));
    for (Array& array : plan.arrays) {
        if (!array.chunk.empty()) {
            complete_asked_for(context, array);
            continue;
        }
        const auto element_size = static_cast<std::int64_t>(array.type.size);
        const std::int64_t cells = std::max<std::int64_t>(usual_size / element_size, 1);
        Coords shape(array.shape.begin() + (array.steps.empty() ? 0 : 1), array.shape.end());
        std::ranges::replace(shape, 0, 1);
        if (array.is_joined) {
            // Whole rows, since blocks end anywhere, and the chunks that they end in wait in memory.
            array.chunk = array::slab_shape(shape, cells);
            std::ranges::transform(shape, array.chunk, array.chunk.begin(), evened);
        } else {
            array.chunk = even_chunk(shape, cells);
        }
        if (!array.steps.empty()) {
            const bool shares = array.chunk == shape;
            const std::int64_t steps = shares ? shared_size / (volume(shape) * element_size) : 1;
            array.chunk.insert(array.chunk.begin(), evened(array.shape.front(), std::max<std::int64_t>(steps, 1)));
        }
    }
}

}  // namespace muster::formats::gridded
