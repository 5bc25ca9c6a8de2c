#pragma once

// One axis, put together from the stretches of its coordinate that tiles have.

#include <muster/array/model.hpp>

namespace muster::formats::tiling {

/// Wide enough for any integer of 64 bits.
using Real = long double;

/// A tile's values of a coordinate. It has at least one.
struct Stretch {
    /// For messages.
    std::string_view file;
    std::vector<Real> values;
    /// Two for each value, or none.
    std::vector<Real> bounds;
};

struct AxisTraits {
    /// For messages.
    std::string_view name;
    /// The relative error of a stored value; 0 for integers.
    Real epsilon = 0;
    bool is_longitude = false;
};

/// A place where one tile ends and the next begins, and the two do not seem to be neighbours.
struct Gap {
    enum class Kind : std::uint8_t {
        missing_cells,  ///< The axis is regular or smooth, or has bounds.
        other_grid,     ///< Both have one spacing, and the step between them is no multiple of it.
        wide_step,      ///< The axis is too uneven to tell.
    };
    Kind kind = Kind::missing_cells;
    /// The first cell after it.
    std::int64_t before = 0;
    /// How many are missing; 0 if that cannot be told.
    std::int64_t cells = 0;
    /// Names the two tiles, and their values.
    std::string text;
};

struct CoordinateAxis {
    /// Of those that differ only by rounding, one stands for all, whatever the order of the stretches.
    std::vector<Real> values;
    /// For each stretch.
    array::Coords starts;
    /// Ascending.
    std::vector<Gap> gaps;

    /// Gives the axis the cells that its gaps are known to lack, evenly spaced.
    void insert_missing_cells();
};

/// Throws unless the stretches all rise or all fall, and each is a run of the whole axis.
[[nodiscard]] CoordinateAxis join_stretches(std::span<const Stretch> stretches, const AxisTraits& traits);

}  // namespace muster::formats::tiling
