#pragma once

// One coordinate, as several tiles have it.

#include <muster/formats/array/tiling/coordinate_axis.hpp>
#include <muster/formats/array/tiling/tile.hpp>

namespace muster::formats::tiling {

/// Equal for coordinates whose values are equal. One too long to place tiles by is known by its length alone.
[[nodiscard]] std::uint64_t digest_of(const Context& context, const Part& coordinate);

class Dimension {
public:
    struct Member {
        const Tile* tile = nullptr;
        Part* coordinate = nullptr;
        std::uint64_t digest = 0;
        /// Along the whole axis, once it is joined.
        std::int64_t start = 0;
    };

    /// Whether the members' values are not all the same.
    [[nodiscard]] bool varies() const;
    void require_one_unit() const;
    /// Finds the axis and the members' starts. Throws if their values do not make one axis.
    void join(const Context& context);
    /// Gives the axis the cells that its gaps are known to lack.
    void insert_missing_cells(const Context& context);
    /// Once the coordinates are placed: gives them the axis's values where theirs differ by rounding, and has them
    /// cover the cells that were inserted.
    void settle_values() const;

    std::vector<Member> members;
    CoordinateAxis axis;

private:
    void take_starts();

    /// The numbers of the stretches, by their digests.
    std::map<std::uint64_t, std::size_t> stretches_;
};

}  // namespace muster::formats::tiling
