#pragma once

#include <muster/plot/array/plane.hpp>
#include <muster/plot/figure.hpp>

#include <cmath>

namespace muster::plot {

/// The cells that share a pixel, or one cell that has several.
struct Bin {
    long double sum = 0;
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    /// Finite ones, other than fill values.
    std::int64_t values = 0;
    /// NaNs and infinities, other than fill values.
    std::int64_t not_finite = 0;
    /// Not all of it is a hole.
    bool has_cells = false;

    void include(const Bin& other);
};

/// Cells from the first up to the second, counted from the plane's first, across and then up.
using CellRange = std::array<std::pair<std::int64_t, std::int64_t>, 2>;

struct CellBins {
    Size size;
    /// Row by row, from the plane's first.
    std::vector<Bin> bins;
    /// The writers' chunks. Empty if they are too many to tell apart.
    std::vector<CellRange> chunks;
};

/// Reads the plane into at most `most` bins.
[[nodiscard]] CellBins bin_cells(const Plane& plane, Size most);

}  // namespace muster::plot
