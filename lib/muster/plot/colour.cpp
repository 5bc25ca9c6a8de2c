#include <muster/plot/colour.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace muster::plot {
namespace {

std::uint8_t encode_srgb(double linear) {
    linear = std::clamp(linear, 0.0, 1.0);
    const double encoded = linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
    return static_cast<std::uint8_t>(std::lround(255 * encoded));
}

// By the definition of Björn Ottosson's Oklab, in which distances follow perception.
Colour from_oklab(double lightness, double a, double b) {
    const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return {.red = encode_srgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
            .green = encode_srgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
            .blue = encode_srgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

}  // namespace

// A helix, climbed at an even pace. Its axis lies off grey, so that it stays inside sRGB and still ends in yellow.
Colour scale_colour(double share) {
    constexpr double radius = 0.125;
    const double hue = (300 - 185 * share) * std::numbers::pi / 180;
    return from_oklab(0.29 + 0.63 * share, 0.02 + radius * std::cos(hue), 0.02 + radius * std::sin(hue));
}

}  // namespace muster::plot
