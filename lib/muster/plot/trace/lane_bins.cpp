#include <muster/plot/trace/lane_bins.hpp>

#include <algorithm>
#include <span>

namespace muster::plot {
namespace {

// Bounds the bins' memory in a very tall picture.
constexpr std::size_t most_rows = 1024;
// Each band takes a pass over the trace.
constexpr std::size_t least_band_rows = 32;

// `times` leaves out the blank shade, which has what remains of `whole`.
Figure::Shade shade_at(std::span<const float> times, float whole, double height) {
    double below = 0;
    for (std::size_t shade = 0; shade < times.size(); ++shade) {
        below += times[shade] / whole;
        if (height < below) {
            return static_cast<Figure::Shade>(shade + 1);
        }
    }
    return Figure::blank;
}

}  // namespace

LaneBins::LaneBins(const Context& context, Size frame, std::size_t lanes, std::size_t shades)
    : width_(frame.width),
      height_(frame.height),
      lanes_(lanes),
      rows_(std::min({lanes, height_, most_rows})),
      shades_(shades),
      claim_(context),
      band_rows_(claim_.hold_some(width_ * shades * sizeof(float), std::min(rows_, least_band_rows), rows_)),
      times_(band_rows_ * width_ * shades) {}

float* LaneBins::bins_of(std::size_t lane) {
    const std::size_t row = row_of(lane);
    return row >= first_row_ && row < first_row_ + band_rows_ ? &times_[(row - first_row_) * width_ * shades_]
                                                              : nullptr;
}

bool LaneBins::next_band() {
    std::ranges::fill(times_, 0.0F);
    first_row_ += band_rows_;
    return first_row_ < rows_;
}

std::size_t LaneBins::column_at(double place) const {
    return std::min(static_cast<std::size_t>(place * static_cast<double>(width_)), width_ - 1);
}

// Less the space that parts it from the next.
std::size_t LaneBins::height_of(std::size_t row) const {
    const std::size_t usual = height_ / rows_;
    const std::size_t space = usual < 5 || row + 1 == rows_ ? 0 : std::clamp<std::size_t>(usual / 10, 1, 4);
    return top_of(row + 1) - top_of(row) - space;
}

double LaneBins::middle_of(std::size_t lane) const {
    const std::size_t row = row_of(lane);
    return static_cast<double>(2 * top_of(row) + height_of(row)) / static_cast<double>(2 * height_);
}

void LaneBins::add(std::size_t lane, Figure::Shade shade, double from, double to) {
    float* const row = bins_of(lane);
    if (row == nullptr) {
        return;
    }
    const auto width = static_cast<double>(width_);
    for (std::size_t column = column_at(from), last = column_at(to); column <= last; ++column) {
        const auto left = static_cast<double>(column);
        row[column * shades_ + shade] +=
            static_cast<float>(std::min(to * width, left + 1) - std::max(from * width, left));
    }
}

void LaneBins::mark(std::size_t lane, double at) {
    if (float* const row = bins_of(lane)) {
        row[column_at(at) * shades_] = 1;
    }
}

void LaneBins::paint_band(std::span<Figure::Shade> pixels, Figure::Shade of_marks) const {
    constexpr std::size_t least_to_stack = 4;
    const auto first_lane = [&](std::size_t row) { return (row * lanes_ + rows_ - 1) / rows_; };
    for (std::size_t row = first_row_; row < std::min(first_row_ + band_rows_, rows_); ++row) {
        const auto whole = static_cast<float>(first_lane(row + 1) - first_lane(row));
        const std::size_t height = height_of(row);
        for (std::size_t column = 0; column < width_; ++column) {
            const float* const bin = &times_[((row - first_row_) * width_ + column) * shades_];
            const std::span times(bin + 1, shades_ - 1);
            const auto longest = std::ranges::max_element(times);
            const Figure::Shade without_states = *bin != 0 ? of_marks : Figure::blank;
            const auto chief = *longest > 0 ? static_cast<Figure::Shade>(longest - times.begin() + 1) : without_states;
            for (std::size_t level = 0; level < height; ++level) {
                const double share = (static_cast<double>(level) + 0.5) / static_cast<double>(height);
                // The lowest pixel is never blank, so that no state is too short to be seen.
                const Figure::Shade stacked =
                    height_ / rows_ >= least_to_stack && *longest > 0 ? shade_at(times, whole, share) : chief;
                pixels[(top_of(row) + height - 1 - level) * width_ + column] =
                    level == 0 && stacked == Figure::blank ? chief : stacked;
            }
        }
    }
}

}  // namespace muster::plot
