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

Colour scale_colour(double share) {
    // Of the 256 colours that Stéfan van der Walt and Nathaniel Smith gave to the public domain: a number, and its
    // sRGB.
    constexpr std::array<std::array<double, 4>, 18> stops{{
        {0, 0.2670, 0.0049, 0.3294},
        {16, 0.2823, 0.0950, 0.4173},
        {32, 0.2788, 0.1755, 0.4834},
        {48, 0.2590, 0.2515, 0.5247},
        {64, 0.2297, 0.3224, 0.5457},
        {80, 0.1994, 0.3876, 0.5546},
        {96, 0.1727, 0.4488, 0.5579},
        {112, 0.1490, 0.5081, 0.5573},
        {128, 0.1276, 0.5669, 0.5506},
        {144, 0.1206, 0.6258, 0.5335},
        {160, 0.1579, 0.6838, 0.5017},
        {176, 0.2461, 0.7389, 0.4520},
        {192, 0.3692, 0.7889, 0.3829},
        {208, 0.5160, 0.8312, 0.2943},
        {224, 0.6785, 0.8637, 0.1895},
        {240, 0.8456, 0.8873, 0.0997},
        {248, 0.9261, 0.8973, 0.1041},
        {255, 0.9932, 0.9062, 0.1439},
    }};
    const double number = 255 * share;
    const auto* const after =
        std::find_if(stops.begin() + 1, stops.end() - 1, [&](const auto& stop) { return stop[0] >= number; });
    const std::array<double, 4>& before = after[-1];
    const auto part = [&](std::size_t i) {
        const double value = std::lerp(before.at(i), after->at(i), (number - before[0]) / (after->front() - before[0]));
        return static_cast<std::uint8_t>(std::lround(255 * value));
    };
    return {.red = part(1), .green = part(2), .blue = part(3)};
}

Colour diverging_colour(double share) {
    const double strength = std::abs(2 * share - 1);
    const double hue = (share < 0.5 ? 255 : 28) * std::numbers::pi / 180;
    const double chroma = 0.15 * std::sin(strength * 0.62 * std::numbers::pi);
    return from_oklab(0.97 - 0.55 * strength, chroma * std::cos(hue), chroma * std::sin(hue));
}

}  // namespace muster::plot
