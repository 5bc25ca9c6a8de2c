#pragma once

// What is to be drawn, whatever it is drawn on.

#include <muster/plot/colour.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace muster::plot {

struct Size {
    int width = 0;
    int height = 0;
};

/// From 0 to 1 across the frame, and down it.
struct Point {
    double x = 0;
    double y = 0;
};

struct Tick {
    /// As a coordinate of a `Point`.
    double at = 0;
    std::string text;
};

struct Axis {
    std::string label;
    std::vector<Tick> ticks;
};

struct Swatch {
    Colour colour = white;
    /// Stands for the colour in text that has none.
    char mark = ' ';
    /// Unless it is empty, the legend shows it.
    std::string meaning;
};

struct Stroke {
    enum class Kind : std::uint8_t { curve, arrow, outline };
    Kind kind = Kind::curve;
    std::vector<Point> points;
};

/// A run of the palette, lowest value first.
struct ColourBar {
    std::size_t first = 0;
    std::size_t count = 0;
    /// From 0 at the lowest value.
    std::vector<Tick> ticks;
};

struct Figure {
    /// A place in the palette.
    using Shade = std::uint8_t;
    static constexpr Shade blank = 0;

    std::string title;
    Axis x;
    Axis y;
    Size frame;
    /// Beside the usual room to the left of the frame, for long labels. In the canvas's units.
    int more_indent = 0;
    /// One for each pixel of the frame, row by row from the top.
    std::vector<Shade> pixels;
    std::vector<Swatch> palette{1};
    std::vector<Stroke> strokes;
    std::optional<ColourBar> bar;
    /// Text then has a line for each row of pixels, and shows their marks beside their colours.
    bool has_categories = false;
};

}  // namespace muster::plot
