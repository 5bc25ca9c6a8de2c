#pragma once

#include <array>
#include <cstdint>

namespace muster::plot {

/// In sRGB.
struct Colour {
    std::uint8_t red = 0;
    std::uint8_t green = 0;
    std::uint8_t blue = 0;
    bool operator==(const Colour&) const = default;
};

constexpr Colour white{255, 255, 255};
constexpr Colour ink{32, 32, 32};
constexpr Colour grey{200, 200, 200};

/// For things that have no order. The first few also differ for those who confuse red and green.
constexpr std::array<Colour, 11> distinct_colours{{{56, 120, 190},
                                                   {240, 160, 48},
                                                   {32, 158, 126},
                                                   {206, 78, 56},
                                                   {140, 204, 240},
                                                   {200, 124, 180},
                                                   {238, 222, 92},
                                                   {104, 74, 160},
                                                   {146, 100, 64},
                                                   {166, 214, 136},
                                                   {250, 186, 176}}};

/// Viridis: from dark violet at 0 to yellow at 1. Equal steps look equally large, in grey too.
[[nodiscard]] Colour scale_colour(double share);
/// From blue at 0, over nearly white at a half, to red at 1. Both sides darken alike.
[[nodiscard]] Colour diverging_colour(double share);

}  // namespace muster::plot
