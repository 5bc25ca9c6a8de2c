#include <muster/plot/report/scale.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace muster::plot {

Scale::Scale(std::size_t lanes, std::size_t own_rows, std::size_t own_columns)
    : rows(own_rows),
      columns(own_columns),
      lanes_(lanes),
      times_(shares_rows() ? rows * columns : rows),
      reached_(rows),
      cells_(2 * rows * columns) {
    std::ranges::fill(cells_, 0);
}

void Scale::add(std::size_t lane, Figure::Shade shade, double from, double to) {
    const auto width = static_cast<double>(columns);
    const std::size_t last = std::min(static_cast<std::size_t>(to * width), columns - 1);
    for (std::size_t column = std::min(static_cast<std::size_t>(from * width), last); column <= last; ++column) {
        if (!shares_rows() && column != reached_[lane]) {
            paint(lane * columns + std::exchange(reached_[lane], column), times_[lane], 1);
        }
        const auto left = static_cast<double>(column);
        times_[shares_rows() ? lane * rows / lanes_ * columns + column : lane][shade] +=
            static_cast<float>(std::min(to * width, left + 1) - std::max(from * width, left));
    }
}

void Scale::paint(std::size_t cell, Times& times, float whole) {
    times[Figure::blank] = std::max(whole - std::accumulate(times.begin(), times.end(), 0.0F), 0.0F);
    unsigned shades = 0;
    unsigned shares = 0;
    for (int place = 0; place < 2; ++place) {
        auto* const longest = std::ranges::max_element(times);
        // So that no state is too short to be seen.
        const unsigned least = *longest > 0 && longest != times.data() ? 1 : 0;
        shades = shades << 4U | static_cast<unsigned>(longest - times.data());
        shares = shares << 4U | std::clamp(static_cast<unsigned>(std::lrint(15 * *longest / whole)), least, 15U);
        *longest = 0;
    }
    cells_[2 * cell] = static_cast<std::uint8_t>(shades);
    cells_[2 * cell + 1] = static_cast<std::uint8_t>(shares);
    times = {};
}

Bytes Scale::finish() {
    const auto first_lane = [&](std::size_t row) { return (row * lanes_ + rows - 1) / rows; };
    for (std::size_t at = 0; at < times_.size(); ++at) {
        const std::size_t row = shares_rows() ? at / columns : at;
        paint(shares_rows() ? at : row * columns + reached_[row], times_[at],
              static_cast<float>(first_lane(row + 1) - first_lane(row)));
    }
    times_ = std::vector<Times>();
    return std::move(cells_);
}

std::vector<Scale> scales_for(std::size_t lanes, std::uint64_t stretches, std::size_t most_cells) {
    constexpr std::size_t overview_rows = 128;
    constexpr std::size_t screen_columns = 1024;
    constexpr std::size_t least_columns = 16;
    std::vector<Scale> scales;
    if (lanes > overview_rows) {
        scales.emplace_back(lanes, overview_rows, 2 * screen_columns);
    }
    // The coarser ones come to a third of the finest.
    const std::size_t finest = std::min<std::uint64_t>(most_cells * 3 / 4 / lanes,
                                                       std::max<std::uint64_t>(4 * stretches / lanes, screen_columns));
    const std::size_t first = scales.size();
    for (std::size_t columns = finest; columns >= (columns == finest ? least_columns : screen_columns / 2);
         columns /= 4) {
        scales.emplace(scales.begin() + static_cast<std::ptrdiff_t>(first), lanes, lanes, columns);
    }
    return scales;
}

}  // namespace muster::plot
