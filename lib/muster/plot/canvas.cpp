#include <muster/plot/canvas.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/io/module.hpp>
#include <muster/plot/terminal.hpp>

#include <algorithm>

namespace muster::plot {
namespace {

constexpr Module painter{.file = "plot.so", .package = "libcairo2-dev"};
// For the title, the axes, the legend and the shell's prompt.
constexpr int other_lines = 9;

}  // namespace

void Canvas::require_painter() const {
    if (!is_text()) {
        static_cast<void>(painter.path());
    }
}

Size Canvas::frame(bool has_categories) const {
    if (!is_text()) {
        return {size.width - left - right, size.height - top - bottom};
    }
    const bool has_half_blocks = medium == Medium::coloured_text && !has_categories;
    return {size.width - indent - 1, (size.height - other_lines) * (has_half_blocks ? 2 : 1)};
}

Size Canvas::ticks() const {
    const Size room = frame(true);
    const Size spacing = is_text() ? Size{9, 2} : Size{80, 48};
    return {std::max(room.width / spacing.width, 2), std::max(room.height / spacing.height, 2)};
}

void Canvas::draw(const Figure& figure, OutputFile& output) const {
    if (is_text()) {
        output.write(as_bytes(as_terminal_text(*this, figure)));
    } else {
        painter.find<Paint>("muster_paint")(*this, figure, output);
    }
}

}  // namespace muster::plot
