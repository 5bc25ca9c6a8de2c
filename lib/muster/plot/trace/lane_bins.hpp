#pragma once

#include <muster/base/memory/ledger.hpp>
#include <muster/plot/figure.hpp>

namespace muster::plot {

/// How long each shade lasts in each pixel's column, for each row of a timeline. A row is one lane, or several if they
/// outnumber the pixels. Places in time run from 0 to 1. It holds a band of rows at a time, as many as the
/// budget has room for, and passes over what is added to others.
class LaneBins {
public:
    /// Shades lie below `shades`.
    LaneBins(const Context& context, Size frame, std::size_t lanes, std::size_t shades);

    /// Where the middle of a lane is, down the frame.
    [[nodiscard]] double middle_of(std::size_t lane) const;

    void add(std::size_t lane, Figure::Shade shade, double from, double to);
    /// Something that takes no time. It shows only where nothing else does.
    void mark(std::size_t lane, double at);

    /// A tall row shows each column's shades stacked by their shares, and a thin one the longest.
    void paint_band(std::span<Figure::Shade> pixels, Figure::Shade of_marks) const;
    /// False after the last.
    [[nodiscard]] bool next_band();

private:
    [[nodiscard]] std::size_t row_of(std::size_t lane) const { return lane * rows_ / lanes_; }
    /// Null outside the band.
    [[nodiscard]] float* bins_of(std::size_t lane);
    [[nodiscard]] std::size_t column_at(double place) const;
    [[nodiscard]] std::size_t top_of(std::size_t row) const { return row * height_ / rows_; }
    [[nodiscard]] std::size_t height_of(std::size_t row) const;

    std::size_t width_;
    std::size_t height_;
    std::size_t lanes_;
    std::size_t rows_;
    std::size_t shades_;
    Claim claim_;
    std::size_t band_rows_;
    std::size_t first_row_ = 0;
    /// By row, column and shade, in columns. The blank shade's place is not 0 if there is a mark.
    std::vector<float> times_;
};

}  // namespace muster::plot
