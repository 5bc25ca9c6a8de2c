#pragma once

#include <muster/plot/figure.hpp>

#include <muster/base.hpp>

namespace muster::plot {

/// A timeline as a grid of cells. Each has two bytes: the two shades with the most time in it, and their shares in
/// fifteenths. Times run from 0 to 1, and each lane's must ascend.
class Scale {
public:
    static constexpr std::size_t most_shades = 13;

    Scale(std::size_t lanes, std::size_t own_rows, std::size_t own_columns);

    void add(std::size_t lane, Figure::Shade shade, double from, double to);
    /// Row by row.
    [[nodiscard]] Bytes finish();

    std::size_t rows;
    std::size_t columns;

private:
    using Times = std::array<float, most_shades>;

    [[nodiscard]] bool shares_rows() const { return rows < lanes_; }
    void paint(std::size_t cell, Times& times, float whole);

    std::size_t lanes_;
    /// Of all cells where lanes share rows. Otherwise only of the cell that each lane has reached.
    std::vector<Times> times_;
    std::vector<std::size_t> reached_;
    Bytes cells_;
};

/// Those that suit such a timeline, coarsest first. Together they have no more than about `most_cells`.
[[nodiscard]] std::vector<Scale> scales_for(std::size_t lanes, std::uint64_t stretches, std::size_t most_cells);

}  // namespace muster::plot
