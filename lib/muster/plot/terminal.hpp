#pragma once

#include <muster/plot/canvas.hpp>

namespace muster::plot {

/// Without colour it is ASCII, but for the names. Arrows are left out.
[[nodiscard]] std::string as_terminal_text(const Canvas& canvas, const Figure& figure);

}  // namespace muster::plot
