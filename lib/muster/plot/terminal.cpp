#include <muster/plot/terminal.hpp>

#include <muster/base/text/text_width.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace muster::plot {
namespace {

constexpr std::string_view reset = "\x1b[0m";

// The nearest in the cube of the 256 colours, which nearly all terminals have.
int code_of(Colour colour) {
    const auto level = [](int value) { return value < 48 ? 0 : std::max(value - 35, 40) / 40; };
    return 16 + 36 * level(colour.red) + 6 * level(colour.green) + level(colour.blue);
}

int cell_at(double share, int cells) { return std::clamp(static_cast<int>(std::floor(share * cells)), 0, cells - 1); }

// The ticks' texts, centred on their places and left out where they would touch.
std::string tick_line(const std::vector<Tick>& ticks, int indent, int width) {
    std::vector<Tick> sorted = ticks;
    std::ranges::sort(sorted, {}, &Tick::at);
    std::string line;
    for (const Tick& tick : sorted) {
        const int length = width_of(tick.text);
        const int start = std::min(indent + cell_at(tick.at, width) - length / 2, indent + width - length);
        if (start > width_of(line)) {
            line.append(start - width_of(line), ' ').append(tick.text);
        }
    }
    return line + '\n';
}

class Typesetter {
public:
    Typesetter(const Canvas& canvas, Figure figure)
        : figure_(std::move(figure)),
          columns_(canvas.size.width),
          indent_(Canvas::indent + figure_.more_indent),
          has_colour_(canvas.medium == Medium::coloured_text),
          pixels_down_(has_colour_ && !figure_.has_categories ? 2 : 1) {
        for (const Stroke& stroke : figure_.strokes) {
            rasterise(stroke);
        }
    }

    std::string text() {
        const int lines = figure_.frame.height / pixels_down_;
        std::vector<std::string> labels(lines);
        for (const Tick& tick : figure_.y.ticks) {
            labels[cell_at(tick.at, lines)] = tick.text;
        }
        text_ = fitted(figure_.title, columns_ - 1) + '\n';
        if (const std::string label = fitted(figure_.y.label, columns_ - 1); !label.empty()) {
            text_ += fmt::format("{:>{}}\n", label, indent_ - 2);
        }
        for (int line = 0; line < lines; ++line) {
            text_ += fmt::format("{:>{}} {}", fitted(labels[line], indent_ - 2), indent_ - 2,
                                 labels[line].empty() ? '|' : '+');
            add_cells(line);
        }
        add_x_axis();
        if (figure_.bar) {
            add_bar(*figure_.bar);
        }
        add_legend();
        return std::move(text_);
    }

private:
    void rasterise(const Stroke& stroke) {
        if (stroke.kind == Stroke::Kind::arrow) {
            return;
        }
        const bool is_curve = stroke.kind == Stroke::Kind::curve;
        const Size frame = figure_.frame;
        for (std::size_t i = 0; i < stroke.points.size(); ++i) {
            const Point from = stroke.points[i == 0 ? 0 : i - 1];
            const Point to = stroke.points[i];
            const int steps = 1 + static_cast<int>(std::max(std::abs(to.x - from.x) * frame.width,
                                                            std::abs(to.y - from.y) * frame.height));
            for (int step = 0; step <= steps; ++step) {
                const double share = static_cast<double>(step) / steps;
                const double y = std::lerp(from.y, to.y, share);
                if (y >= 0 && y <= 1) {
                    figure_.pixels[cell_at(y, frame.height) * frame.width +
                                   cell_at(std::lerp(from.x, to.x, share), frame.width)] = is_curve ? curve_ : outline_;
                }
            }
        }
    }

    Figure::Shade add_swatch(Swatch swatch) {
        figure_.palette.push_back(std::move(swatch));
        return static_cast<Figure::Shade>(figure_.palette.size() - 1);
    }

    [[nodiscard]] Figure::Shade pixel(int x, int y) const { return figure_.pixels[y * figure_.frame.width + x]; }

    void put(const std::string& style, std::string_view cell) {
        if (style != style_) {
            text_.append(style_.empty() ? "" : reset).append(style);
            style_ = style;
        }
        text_ += cell;
    }

    [[nodiscard]] std::string style_of(int layer, Figure::Shade shade) const {
        return shade == Figure::blank ? ""
                                      : fmt::format("\x1b[{};5;{}m", layer, code_of(figure_.palette[shade].colour));
    }

    void put_marked(Figure::Shade shade, bool shows_mark) {
        const bool is_painted = has_colour_ && shade != Figure::blank;
        put(is_painted ? "\x1b[38;5;16m" + style_of(background, shade) : "",
            std::string(1, shows_mark || !has_colour_ ? figure_.palette[shade].mark : ' '));
    }

    void put_halves(Figure::Shade upper, Figure::Shade lower) {
        if (upper == lower) {
            put(style_of(background, upper), " ");
        } else if (upper == Figure::blank) {
            put(style_of(foreground, lower), "▄");
        } else {
            put(style_of(foreground, upper) + style_of(background, lower), "▀");
        }
    }

    void end_line() {
        put("", "");
        text_.erase(text_.find_last_not_of(' ') + 1) += '\n';
    }

    void add_cells(int line) {
        for (int x = 0; x < figure_.frame.width; ++x) {
            if (pixels_down_ == 2) {
                put_halves(pixel(x, 2 * line), pixel(x, 2 * line + 1));
            } else {
                put_marked(pixel(x, line), x == 0 || pixel(x - 1, line) != pixel(x, line));
            }
        }
        end_line();
    }

    void add_x_axis() {
        const int width = figure_.frame.width;
        std::string rule(width, '-');
        for (const Tick& tick : figure_.x.ticks) {
            rule[cell_at(tick.at, width)] = '+';
        }
        text_.append(indent_, ' ').append(rule + '\n').append(tick_line(figure_.x.ticks, indent_, width));
        text_ += fmt::format("{:{}}{:^{}}", "", indent_, fitted(figure_.x.label, width), width);
        end_line();
    }

    void add_bar(const ColourBar& bar) {
        const int width = figure_.frame.width;
        text_.append(indent_, ' ');
        for (int x = 0; x < width; ++x) {
            put_marked(static_cast<Figure::Shade>(bar.first + cell_at((x + 0.5) / width, static_cast<int>(bar.count))),
                       false);
        }
        end_line();
        text_ += tick_line(bar.ticks, indent_, width);
    }

    void add_legend() {
        int used = 0;
        for (std::size_t shade = 0; shade < figure_.palette.size(); ++shade) {
            const std::string meaning = fitted(figure_.palette[shade].meaning, std::min(columns_ - 5, 35));
            if (meaning.empty() || (!has_colour_ && figure_.palette[shade].mark == ' ')) {
                continue;
            }
            if (used > 0 && used + width_of(meaning) + 2 >= columns_) {
                end_line();
                used = 0;
            }
            put_marked(static_cast<Figure::Shade>(shade), true);
            put("", " " + meaning + "  ");
            used += width_of(meaning) + 4;
        }
        if (used > 0) {
            end_line();
        }
    }

    static constexpr int foreground = 38;
    static constexpr int background = 48;

    Figure figure_;
    int columns_;
    int indent_;
    bool has_colour_;
    int pixels_down_;
    Figure::Shade curve_ = add_swatch({.colour = distinct_colours[0], .mark = '*'});
    Figure::Shade outline_ = add_swatch({.colour = white, .mark = '\\'});
    std::string text_;
    std::string style_;
};

}  // namespace

std::string as_terminal_text(const Canvas& canvas, const Figure& figure) { return Typesetter(canvas, figure).text(); }

}  // namespace muster::plot
