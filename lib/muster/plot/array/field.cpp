#include <muster/plot/array/field.hpp>

#include <muster/array/numbers.hpp>
#include <muster/plot/array/cell_bins.hpp>
#include <muster/plot/array/plane_axes.hpp>
#include <muster/plot/ticks.hpp>

#include <fmt/core.h>

namespace muster::plot {
namespace {

constexpr Figure::Shade no_value = 1;
constexpr Figure::Shade hole = 2;
constexpr Figure::Shade not_finite = 3;
constexpr Figure::Shade first_level = 4;
constexpr int levels = 240;

std::string title_of(const Plane& plane) {
    const array::Variable& variable = plane.choice().variable;
    const array::Region& region = plane.assembly().region();
    const std::string_view long_name = text_attribute(variable.attributes, "long_name");
    std::string title = variable.type.kind == array::Kind::complex ? "magnitude of " : "";
    title += label_of(variable);
    for (std::size_t axis = 0; axis < variable.axes; ++axis) {
        if (region.window().shape[axis] == 1 && plane.assembly().joined().shape[axis] > 1) {
            title += ", " + place_along(plane, axis);
        }
    }
    if (const auto& steps = plane.choice().steps; steps.size() == 1 && steps[0] != array::no_step) {
        const array::StepTimes* times = plane.assembly().dataset().join().times_of(plane.choice().number);
        const std::string date = times == nullptr ? "" : times->date_at(steps[0]);
        title += date.empty() ? fmt::format(", step {}", steps[0])
                              : ", " + date.substr(0, date.ends_with("T00:00:00") ? date.find('T') : date.size());
    }
    return long_name.empty() || long_name == variable.name ? title : fmt::format("{}: {}", title, long_name);
}

// Not bounded by 0 and 1, but near enough to them to be drawn toward.
double share_of(long double value, ValueRange range) {
    const long double extent = static_cast<long double>(range.high) - range.low;
    return extent == 0 ? 0.5 : static_cast<double>(std::clamp((value - range.low) / extent, -100.0L, 100.0L));
}

class FieldDrawing {
public:
    FieldDrawing(const Plane& plane, const FieldOptions& options, const Canvas& canvas)
        : plane_(&plane),
          options_(&options),
          ticks_(canvas.ticks()),
          figure_{.title = title_of(plane), .frame = canvas.frame(false)},
          cells_(bin_cells(plane, figure_.frame)),
          across_(axis_along(plane, plane.across(), canvas, false)),
          up_(is_line() ? PlaneAxis() : axis_along(plane, plane.up(), canvas, true)) {
        for (const Bin& bin : cells_.bins) {
            all_.include(bin);
        }
        range_ = options.range.value_or(all_.values > 0 ? ValueRange{all_.least, all_.most} : ValueRange());
        // Values that barely pass zero, as temperatures of the sea do, are no deviations from it.
        constexpr double most_lopsided = 5;
        const double reach = std::max(-range_.low, range_.high);
        diverges_ = !is_line() && reach > 0 &&
                    std::min(-range_.low, range_.high) >= reach / (options.range ? 1 : most_lopsided);
        range_ = diverges_ ? ValueRange{-reach, reach} : range_;
        add_palette();
        add_pixels();
        figure_.x = across_.axis;
        figure_.y = up_.axis;
        if (options.shows_chunks) {
            add_outlines();
        }
        if (all_.values == 0) {
            plane.assembly().dataset().context().note("none of the chosen cells has a finite value");
        } else if (is_line()) {
            add_line();
        } else {
            figure_.bar = {first_level, levels, value_ticks(0, 1, std::min(ticks_.width, ticks_.height))};
        }
        for (Tick& tick : figure_.y.ticks) {
            tick.at = 1 - tick.at;
        }
    }

    Figure take() { return std::move(figure_); }

private:
    [[nodiscard]] bool is_line() const { return plane_->up().length == 1; }
    [[nodiscard]] double x_of(double share) const { return across_.is_reversed ? 1 - share : share; }
    [[nodiscard]] double y_of(double share) const { return up_.is_reversed ? share : 1 - share; }

    [[nodiscard]] std::vector<Tick> value_ticks(double low_at, double high_at, int most) const {
        return round_ticks(std::array<Knot, 2>{{{low_at, range_.low}, {high_at, range_.high}}}, most);
    }

    [[nodiscard]] Figure::Shade shade_of(const Bin& bin) const {
        if (!bin.has_cells && options_->shows_chunks) {
            return hole;
        }
        // One such cell is where a run blew up, so it is not lost among its neighbours.
        if (bin.not_finite > 0) {
            return not_finite;
        }
        if (is_line()) {
            return Figure::blank;
        }
        if (bin.values == 0) {
            return no_value;
        }
        const double share = share_of(bin.sum / static_cast<long double>(bin.values), range_);
        return static_cast<Figure::Shade>(first_level + std::clamp(static_cast<int>(share * levels), 0, levels - 1));
    }

    void add_palette() {
        const auto if_shown = [&](Figure::Shade shade, const char* meaning) {
            return std::ranges::any_of(cells_.bins, [&](const Bin& bin) { return shade_of(bin) == shade; }) ? meaning
                                                                                                            : "";
        };
        figure_.palette.push_back({.colour = {168, 168, 168}, .meaning = if_shown(no_value, "no value")});
        figure_.palette.push_back({.colour = {240, 128, 128}, .mark = 'x', .meaning = if_shown(hole, "hole")});
        figure_.palette.push_back(
            {.colour = {255, 0, 200}, .mark = '!', .meaning = if_shown(not_finite, "NaN or inf")});
        constexpr std::string_view marks = ".:-=+*#%@";
        for (int level = 0; level < levels; ++level) {
            figure_.palette.push_back({.colour = (diverges_ ? diverging_colour : scale_colour)((level + 0.5) / levels),
                                       .mark = marks[level * marks.size() / levels]});
        }
    }

    void add_pixels() {
        const auto [width, height] = figure_.frame;
        for (int y = 0; y < height; ++y) {
            const auto row = static_cast<int>(y_of((y + 0.5) / height) * cells_.size.height);
            for (int x = 0; x < width; ++x) {
                const auto column = static_cast<int>(x_of((x + 0.5) / width) * cells_.size.width);
                figure_.pixels.push_back(shade_of(cells_.bins[row * cells_.size.width + column]));
            }
        }
    }

    // It reaches each bin's least and greatest value, so no spike is lost, and breaks where there is none.
    void add_line() {
        constexpr double margin = 0.04;
        bool goes_on = false;
        for (int column = 0; column < cells_.size.width; ++column) {
            const Bin& bin = cells_.bins[column];
            if (!std::exchange(goes_on, bin.values > 0) && goes_on) {
                figure_.strokes.emplace_back();
            }
            const auto reach = [&](double value) {
                figure_.strokes.back().points.push_back(
                    {x_of((column + 0.5) / cells_.size.width), std::lerp(1 - margin, margin, share_of(value, range_))});
            };
            if (bin.values > 0) {
                reach(bin.least);
            }
            if (bin.most > bin.least) {
                reach(bin.most);
            }
        }
        figure_.y = {.label = label_of(plane_->choice().variable),
                     .ticks = value_ticks(margin, 1 - margin, ticks_.height)};
    }

    // Only the sides that lie inside the frame.
    void add_outlines() {
        if (cells_.chunks.empty() && all_.has_cells) {
            plane_->assembly().dataset().context().note("the chunks are too many to outline; choose a smaller region");
        }
        const auto width = static_cast<double>(plane_->across().length);
        const auto height = static_cast<double>(plane_->up().length);
        for (const auto& [across, up] : cells_.chunks) {
            const std::array xs{x_of(static_cast<double>(across.first) / width),
                                x_of(static_cast<double>(across.second) / width)};
            const std::array ys{y_of(static_cast<double>(up.first) / height),
                                y_of(static_cast<double>(up.second) / height)};
            for (const std::size_t side : {0, 1}) {
                if (const double x = xs.at(side); x > 0 && x < 1) {
                    figure_.strokes.push_back({Stroke::Kind::outline, {{x, ys[0]}, {x, ys[1]}}});
                }
                if (const double y = ys.at(side); y > 0 && y < 1) {
                    figure_.strokes.push_back({Stroke::Kind::outline, {{xs[0], y}, {xs[1], y}}});
                }
            }
        }
    }

    const Plane* plane_;
    const FieldOptions* options_;
    Size ticks_;
    Figure figure_;
    CellBins cells_;
    PlaneAxis across_;
    PlaneAxis up_;
    Bin all_;
    ValueRange range_;
    bool diverges_ = false;
};

}  // namespace

Figure field(const array::Dataset& dataset, const array::Request& request, const FieldOptions& options,
             const Canvas& canvas) {
    const Plane plane(dataset, request);
    return FieldDrawing(plane, options, canvas).take();
}

}  // namespace muster::plot
