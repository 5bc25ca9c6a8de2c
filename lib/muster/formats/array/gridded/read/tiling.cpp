#include <muster/formats/array/gridded/read/tiling.hpp>

#include <set>

namespace muster::formats::gridded {
namespace {

using array::Coords;

// A scheduler takes about a millisecond for each part, and keeps one in memory for each thread.
constexpr std::int64_t least_part_bytes = std::int64_t{16} << 20U;
constexpr std::int64_t most_part_bytes = std::int64_t{128} << 20U;

Coords cut_up(const Coords& lengths, std::int64_t longest) {
    Coords parts;
    for (const std::int64_t length : lengths) {
        parts.insert(parts.end(), length / longest, longest);
        parts.insert(parts.end(), length % longest > 0 || length == 0 ? 1 : 0, length % longest);
    }
    return parts;
}

Coords between_pieces(const array::JoinedField& field, std::size_t axis, const Axis& own) {
    std::set<std::int64_t> edges{0, own.length};
    for (const array::Contribution& piece : field.contributions) {
        edges.insert(std::clamp<std::int64_t>(piece.chunk->box.origin[axis] - own.start, 0, own.length));
    }
    Coords lengths;
    std::transform(std::next(edges.begin()), edges.end(), edges.begin(), std::back_inserter(lengths), std::minus());
    return lengths.empty() ? Coords{0} : lengths;
}

std::int64_t largest_part(const std::vector<Coords>& tiling, const Array& array) {
    auto bytes = static_cast<std::int64_t>(array.type.size);
    for (const Coords& lengths : tiling) {
        bytes *= std::ranges::max(lengths);
    }
    return std::max<std::int64_t>(bytes, 1);
}

}  // namespace

std::vector<Coords> tiling_of(const Array& array, const array::JoinedField* field) {
    const std::span<const Axis> axes = array.own_axes();
    const bool has_pieces = field != nullptr && !field->contributions.empty();
    std::vector<Coords> tiling;
    double parts = 1;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        tiling.push_back(has_pieces ? between_pieces(*field, axis, axes[axis]) : Coords{axes[axis].length});
        parts *= static_cast<double>(tiling.back().size());
    }
    // Pieces that lie on no grid would cut each other into crumbs.
    constexpr double most_parts_of_a_piece = 4;
    for (std::size_t axis = 0; has_pieces && axis < axes.size() &&
                               parts > most_parts_of_a_piece * static_cast<double>(field->contributions.size());
         ++axis) {
        tiling[axis] = {axes[axis].length};
    }
    for (std::size_t axis = 0; has_pieces && axis < axes.size() && largest_part(tiling, array) > most_part_bytes;
         ++axis) {
        const Coords& grains = field->contributions.front().chunk->grain;
        const std::int64_t grain = axis < grains.size() ? std::max<std::int64_t>(grains[axis], 1) : 1;
        const std::int64_t fitting = most_part_bytes / (largest_part(tiling, array) / std::ranges::max(tiling[axis]));
        tiling[axis] = cut_up(tiling[axis], std::max(fitting / grain * grain, grain));
    }
    if (!array.steps.empty()) {
        const std::int64_t steps = std::max<std::int64_t>(least_part_bytes / largest_part(tiling, array), 1);
        tiling.insert(tiling.begin(), cut_up({std::ssize(array.steps)}, steps));
    }
    return tiling;
}

}  // namespace muster::formats::gridded
