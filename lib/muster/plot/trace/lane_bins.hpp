#pragma once

#include <muster/plot/figure.hpp>

namespace muster::plot {

/// How long each shade lasts in each pixel's column, for each row of a timeline. A row is one lane, or several if they
/// outnumber the pixels. Places in time run from 0 to 1.
class LaneBins {
public:
    /// Shades lie below `shades`.
    LaneBins(Size frame, std::size_t lanes, std::size_t shades);

    /// Where the middle of a lane is, down the frame.
    [[nodiscard]] double middle_of(std::size_t lane) const;

    void add(std::size_t lane, Figure::Shade shade, double from, double to);
    /// Something that takes no time. It shows only where nothing else does.
    void mark(std::size_t lane, double at);

    /// A tall row shows each column's shades stacked by their shares, and a thin one the longest.
    [[nodiscard]] std::vector<Figure::Shade> pixels(Figure::Shade of_marks) const;

private:
    [[nodiscard]] std::size_t row_of(std::size_t lane) const { return lane * rows_ / lanes_; }
    [[nodiscard]] std::size_t column_at(double place) const;
    [[nodiscard]] std::size_t top_of(std::size_t row) const { return row * height_ / rows_; }
    [[nodiscard]] std::size_t height_of(std::size_t row) const;

    std::size_t width_;
    std::size_t height_;
    std::size_t lanes_;
    std::size_t rows_;
    std::size_t shades_;
    /// By row, column and shade, in columns. The blank shade's place is not 0 if there is a mark.
    std::vector<float> times_;
};

}  // namespace muster::plot
