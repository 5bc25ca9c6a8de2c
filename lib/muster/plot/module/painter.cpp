#include <muster/base/bytes.hpp>
#include <muster/base/text/text_width.hpp>
#include <muster/plot/module/surface.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace muster::plot {
namespace {

constexpr double font_size = 13;
constexpr double tick_length = 5;
constexpr double gap = 16;
constexpr double key_size = 13;

// Where a text lies to its point: 0 starts there, and 1 ends there.
constexpr double starting = 0;
constexpr double centred = 0.5;
constexpr double ending = 1;

class Painter {
public:
    Painter(cairo_t* cairo, const Canvas& canvas, const Figure& figure)
        : cairo_(cairo),
          figure_(&figure),
          width_(canvas.size.width),
          left_(Canvas::left + figure.more_indent),
          frame_(figure.frame) {}

    void paint() {
        use(white);
        cairo_paint(cairo_);
        cairo_translate(cairo_, left_, Canvas::top);
        paint_pixels(frame_, figure_->pixels, 0);
        paint_strokes();
        cairo_select_font_face(cairo_, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
        cairo_set_font_size(cairo_, font_size + 2);
        write(figure_->title, {0, -Canvas::top / 2.0}, starting, width_ - left_ - gap);
        cairo_set_font_size(cairo_, font_size);
        paint_axes();
        paint_legend(figure_->bar ? paint_bar(*figure_->bar) : frame_.width + gap);
    }

private:
    void use(Colour colour, double opacity = 1) {
        cairo_set_source_rgba(cairo_, colour.red / 255.0, colour.green / 255.0, colour.blue / 255.0, opacity);
    }

    void stroke(Colour colour, double width, double opacity = 1) {
        use(colour, opacity);
        cairo_set_line_width(cairo_, width);
        cairo_stroke(cairo_);
    }

    // A line of one pixel is sharp only along the pixels' middle.
    static double sharp(double place) { return std::floor(place) + 0.5; }

    [[nodiscard]] Point in_pixels(Point point) const { return {point.x * frame_.width, point.y * frame_.height}; }

    // Cairo refuses some of Unicode, such as U+FFFF, and would then draw nothing more.
    [[nodiscard]] std::string drawable(std::string text) const {
        cairo_glyph_t* glyphs = nullptr;
        int count = 0;
        if (cairo_scaled_font_text_to_glyphs(cairo_get_scaled_font(cairo_), 0, 0, text.c_str(), -1, &glyphs, &count,
                                             nullptr, nullptr, nullptr) != CAIRO_STATUS_SUCCESS) {
            std::ranges::replace_if(text, [](unsigned char byte) { return byte > 127; }, '?');
        }
        cairo_glyph_free(glyphs);
        return text;
    }

    void write(const std::string& text, Point at, double anchor, double room) {
        std::string line;
        cairo_text_extents_t extents{.x_advance = room + 1};
        for (int most = static_cast<int>(room / 3); extents.x_advance > room && most > 3;) {
            line = drawable(fitted(text, most));
            cairo_text_extents(cairo_, line.c_str(), &extents);
            most = width_of(line) - 1;
        }
        use(ink);
        cairo_move_to(cairo_, std::round(at.x - anchor * extents.x_advance), std::round(at.y + 0.36 * font_size));
        cairo_show_text(cairo_, line.c_str());
        cairo_new_path(cairo_);
    }

    void paint_pixels(Size size, std::span<const Figure::Shade> pixels, double left) {
        const SurfacePointer image(cairo_image_surface_create(CAIRO_FORMAT_RGB24, size.width, size.height),
                                   cairo_surface_destroy);
        std::uint8_t* const data = cairo_image_surface_get_data(image.get());
        if (data == nullptr) {
            throw std::bad_alloc();
        }
        const int stride = cairo_image_surface_get_stride(image.get());
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) {
                const Colour colour = figure_->palette[pixels[y * size.width + x]].colour;
                store<std::uint32_t>(data + y * stride + 4 * x, colour.red << 16U | colour.green << 8U | colour.blue);
            }
        }
        cairo_surface_mark_dirty(image.get());
        cairo_set_source_surface(cairo_, image.get(), left, 0);
        cairo_pattern_set_filter(cairo_get_source(cairo_), CAIRO_FILTER_NEAREST);
        cairo_paint(cairo_);
        cairo_rectangle(cairo_, left - 0.5, -0.5, size.width + 1, size.height + 1);
        stroke(ink, 1);
    }

    void add_head(Point from, Point to) {
        constexpr double length = 7;
        const double back = std::atan2(from.y - to.y, from.x - to.x);
        for (const double side : {-0.35, 0.35}) {
            cairo_move_to(cairo_, to.x, to.y);
            cairo_rel_line_to(cairo_, length * std::cos(back + side), length * std::sin(back + side));
        }
    }

    void paint_strokes() {
        cairo_save(cairo_);
        cairo_rectangle(cairo_, 0, 0, frame_.width, frame_.height);
        cairo_clip(cairo_);
        cairo_set_line_cap(cairo_, CAIRO_LINE_CAP_ROUND);
        cairo_set_line_join(cairo_, CAIRO_LINE_JOIN_ROUND);
        for (const auto& [kind, points] : figure_->strokes) {
            for (const Point point : points) {
                const auto [x, y] = in_pixels(point);
                kind == Stroke::Kind::outline ? cairo_line_to(cairo_, sharp(x), sharp(y)) : cairo_line_to(cairo_, x, y);
            }
            if (kind == Stroke::Kind::arrow) {
                add_head(in_pixels(points.front()), in_pixels(points.back()));
                stroke(ink, 1, 0.8);
            } else if (kind == Stroke::Kind::outline) {
                stroke(figure_->bar ? white : grey, 1);
            } else {
                cairo_rel_line_to(cairo_, 0, 0);  // Makes a dot of a lone point.
                stroke(distinct_colours[0], points.size() == 1 ? 5 : 1.6);
            }
        }
        cairo_restore(cairo_);
    }

    void add_tick(Point from, Point reach) {
        cairo_move_to(cairo_, from.x, from.y);
        cairo_rel_line_to(cairo_, reach.x, reach.y);
        stroke(ink, 1);
    }

    void paint_axes() {
        for (const Tick& tick : figure_->x.ticks) {
            const Point at{sharp(tick.at * frame_.width), static_cast<double>(frame_.height)};
            add_tick(at, {0, tick_length});
            write(tick.text, {at.x, at.y + gap}, centred, 110);
        }
        write(figure_->x.label, {frame_.width / 2.0, frame_.height + 2.5 * gap}, centred, frame_.width);
        for (const Tick& tick : figure_->y.ticks) {
            const Point at{0, sharp(tick.at * frame_.height)};
            add_tick(at, {-tick_length, 0});
            write(tick.text, {-tick_length - 3, at.y}, ending, left_ - 1.6 * gap);
        }
        cairo_save(cairo_);
        cairo_rotate(cairo_, -std::numbers::pi / 2);
        write(figure_->y.label, {-frame_.height / 2.0, 0.7 * gap - left_}, centred, frame_.height);
        cairo_restore(cairo_);
    }

    // Returns where there is room again, to its right.
    double paint_bar(const ColourBar& bar) {
        const Size size{20, frame_.height};
        const double left = frame_.width + gap;
        std::vector<Figure::Shade> pixels;
        for (int y = size.height; y-- > 0;) {
            pixels.insert(pixels.end(), size.width,
                          static_cast<Figure::Shade>(bar.first + y * bar.count / size.height));
        }
        paint_pixels(size, pixels, left);
        constexpr double room = 100;
        for (const Tick& tick : bar.ticks) {
            const Point at{left + size.width, sharp((1 - tick.at) * size.height)};
            add_tick(at, {tick_length, 0});
            write(tick.text, {at.x + tick_length + 3, at.y}, starting, room);
        }
        return left + size.width + room + gap / 2;
    }

    void paint_legend(double left) {
        double top = 0;
        for (const Swatch& swatch : figure_->palette) {
            if (!swatch.meaning.empty()) {
                use(swatch.colour);
                cairo_rectangle(cairo_, left, top, key_size, key_size);
                cairo_fill(cairo_);
                const double start = left + key_size + 6;
                write(swatch.meaning, {start, top + key_size / 2}, starting, width_ - left_ - start - 4);
                top += key_size + 8;
            }
        }
    }

    cairo_t* cairo_;
    const Figure* figure_;
    double width_;
    double left_;
    Size frame_;
};

}  // namespace

extern "C" MUSTER_INTERNAL void muster_paint(const Canvas& canvas, const Figure& figure, OutputFile& output) {
    Surface surface(canvas, output);
    Painter(surface.context(), canvas, figure).paint();
    surface.finish();
}

}  // namespace muster::plot
