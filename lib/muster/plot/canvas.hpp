#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/plot/figure.hpp>

namespace muster::plot {

enum class Medium : std::uint8_t { text, coloured_text, png, svg, pdf };

/// What a figure is drawn on. It is known first, since data is binned by its pixels.
struct MUSTER_INTERNAL Canvas {
    /// Around the frame of a picture: room for the title, the axes and the legend.
    static constexpr int left = 90;
    static constexpr int top = 44;
    static constexpr int right = 250;
    static constexpr int bottom = 56;
    /// Before the frame in text.
    static constexpr int indent = 11;

    Medium medium = Medium::png;
    /// In characters for text, and otherwise in pixels.
    Size size{1200, 600};

    [[nodiscard]] bool is_text() const { return medium <= Medium::coloured_text; }
    [[nodiscard]] Size least_size() const { return is_text() ? Size{30, 12} : Size{500, 360}; }
    /// Throws if the medium needs a module that is not installed.
    void require_painter() const;

    /// In pixels. The argument is that of `Figure`.
    [[nodiscard]] Size frame(bool has_categories) const;
    /// How many ticks fit along each side.
    [[nodiscard]] Size ticks() const;

    void draw(const Figure& figure, OutputFile& output) const;
};

/// The module's one function.
using Paint = void(const Canvas& canvas, const Figure& figure, OutputFile& output);

}  // namespace muster::plot
