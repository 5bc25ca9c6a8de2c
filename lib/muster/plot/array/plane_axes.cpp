#include <muster/plot/array/plane_axes.hpp>

#include <muster/array/numbers.hpp>
#include <muster/array/select/coordinate_cells.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/wide.hpp>
#include <muster/plot/array/date_ticks.hpp>
#include <muster/plot/ticks.hpp>

#include <fmt/core.h>

#include <cmath>

namespace muster::plot {
namespace {

// At the middles of cells spread over the direction, its first and its last among them.
template <class Value>
std::vector<Knot> knots_along(const Direction& direction, const Value& value_at) {
    const std::int64_t count = std::min<std::int64_t>(direction.length, 256);
    std::vector<Knot> knots;
    for (std::int64_t knot = 0; knot < count; ++knot) {
        const auto cell =
            static_cast<std::int64_t>(Wide{knot} * (direction.length - 1) / std::max<std::int64_t>(count - 1, 1));
        knots.push_back({.at = (static_cast<double>(cell) + 0.5) / static_cast<double>(direction.length),
                         .value = value_at(direction.first + cell)});
    }
    return knots;
}

bool has_one_trend(const std::vector<Knot>& knots) {
    const auto always = [&](auto order) {
        return std::ranges::adjacent_find(knots, std::not_fn(order), &Knot::value) == knots.end();
    };
    return std::isfinite(knots.front().value) && std::isfinite(knots.back().value) &&
           (always(std::less()) || always(std::greater()));
}

std::vector<Knot> coordinate_knots(const Plane& plane, const Direction& direction,
                                   const array::Coordinate& coordinate) {
    const array::Assembly& assembly = plane.assembly();
    const array::Variable& variable = assembly.dataset().variables()[coordinate.number];
    array::CoordinateReader reader(assembly.dataset(), coordinate);
    array::Box cell{.origin = assembly.region().window().origin,
                    .shape = array::Coords(plane.choice().variable.axes, 1)};
    // Where the plane has holes, so may its coordinates.
    return knots_along(direction, [&](std::int64_t index) {
        cell.origin[*direction.axis] = index;
        Buffer<double> number;
        if (const auto values = reader.read(assembly, cell)) {
            append_numbers(values->type, values->elements, fill_values(variable), number);
        }
        return number.empty() ? NAN : number[0];
    });
}

int most_ticks(const Canvas& canvas, bool is_upright) {
    return is_upright ? canvas.ticks().height : canvas.ticks().width;
}

Axis labelled_axis(const array::Variable& variable, std::span<const Knot> knots, const Canvas& canvas,
                   bool is_upright) {
    const std::optional<array::TimeUnits> units = array::TimeUnits::of(array::Variable(), variable);
    if (units && units->epoch().calendar) {
        // Dates are wider than numbers.
        const int most = is_upright ? most_ticks(canvas, true) : std::max(most_ticks(canvas, false) * 2 / 3, 2);
        if (std::optional<Axis> axis = date_axis(knots, *units, most)) {
            axis->label = variable.name + axis->label;
            return *axis;
        }
    }
    return {.label = label_of(variable), .ticks = round_ticks(knots, most_ticks(canvas, is_upright))};
}

// Across the seam, longitudes go on from 360 or up to 0.
void unwind(std::vector<Knot>& knots) {
    for (std::size_t i = 1; i < knots.size(); ++i) {
        knots[i].value = knots[i - 1].value + std::remainder(knots[i].value - knots[i - 1].value, 360);
    }
    if (std::max(knots.front().value, knots.back().value) > 360) {
        std::ranges::for_each(knots, [](Knot& knot) { knot.value -= 360; });
    }
}

std::optional<PlaneAxis> time_axis(const Plane& plane, const Direction& direction, const Canvas& canvas,
                                   bool is_upright) {
    const array::Dataset& dataset = plane.assembly().dataset();
    const array::StepTimes* times = direction.axis ? nullptr : dataset.join().times_of(plane.choice().number);
    if (times == nullptr) {
        return std::nullopt;
    }
    const std::vector<Knot> knots = knots_along(direction, [&](std::int64_t index) {
        const std::optional<array::Instant> instant = times->at(plane.choice().steps[index]);
        return instant ? times->units().number_for(*instant) : NAN;
    });
    if (!has_one_trend(knots)) {
        return std::nullopt;
    }
    return PlaneAxis{.axis = labelled_axis(dataset.variables()[times->variable()], knots, canvas, is_upright)};
}

PlaneAxis plain_axis(const Plane& plane, const Direction& direction, int ticks) {
    const array::Choice& choice = plane.choice();
    const std::optional<std::size_t> axis = direction.axis;
    const std::vector<Knot> knots = knots_along(direction, [&](std::int64_t index) {
        return static_cast<double>(axis ? plane.assembly().region().source_index(*axis, index) : choice.steps[index]);
    });
    std::string label = "step";
    if (axis) {
        const std::vector<std::string>& names = choice.variable.axis_names;
        label = names.empty() || names[*axis].empty() ? fmt::format("axis {}", *axis) : names[*axis] + " (index)";
    }
    return {.axis = {.label = label, .ticks = round_ticks(knots, ticks, 1)}};
}

}  // namespace

std::string label_of(const array::Variable& variable) {
    const std::string_view units = trim(text_attribute(variable.attributes, "units"));
    return units.empty() ? variable.name : fmt::format("{} ({})", variable.name, units);
}

PlaneAxis axis_along(const Plane& plane, const Direction& direction, const Canvas& canvas, bool is_upright) {
    const array::Dataset& dataset = plane.assembly().dataset();
    for (const array::Coordinate& coordinate : coordinates_of(dataset, plane.choice().number)) {
        if (!direction.axis || coordinate.axes != std::vector{*direction.axis} ||
            coordinate.number == plane.choice().number) {
            continue;
        }
        std::vector<Knot> knots = coordinate_knots(plane, direction, coordinate);
        const array::Variable& variable = dataset.variables()[coordinate.number];
        if (!has_one_trend(knots) && role_of(variable) == array::Role::longitude) {
            unwind(knots);
        }
        if (!has_one_trend(knots)) {
            continue;
        }
        const bool is_depth = is_upright && lower_case(text_attribute(variable.attributes, "positive")) == "down";
        const bool is_reversed = (knots.front().value > knots.back().value) != is_depth;
        for (Knot& knot : knots) {
            knot.at = is_reversed ? 1 - knot.at : knot.at;
        }
        return {.axis = labelled_axis(variable, knots, canvas, is_upright), .is_reversed = is_reversed};
    }
    const std::optional<PlaneAxis> by_time = time_axis(plane, direction, canvas, is_upright);
    return by_time ? *by_time : plain_axis(plane, direction, most_ticks(canvas, is_upright));
}

std::string place_along(const Plane& plane, std::size_t axis) {
    const array::Dataset& dataset = plane.assembly().dataset();
    const array::Region& region = plane.assembly().region();
    const Direction cell{.axis = axis, .first = region.window().origin[axis]};
    for (const array::Coordinate& coordinate : coordinates_of(dataset, plane.choice().number)) {
        const double value =
            coordinate.axes == std::vector{axis} ? coordinate_knots(plane, cell, coordinate)[0].value : NAN;
        if (const array::Variable& variable = dataset.variables()[coordinate.number]; std::isfinite(value)) {
            const std::optional<array::TimeUnits> units = array::TimeUnits::of(array::Variable(), variable);
            const std::optional<array::Instant> instant =
                units && units->epoch().calendar ? units->instant_of(array::bytes_of(value)) : std::nullopt;
            return fmt::format("{}~{}", variable.name, instant ? units->text(*instant) : fmt::format("{:g}", value));
        }
    }
    const std::vector<std::string>& names = plane.choice().variable.axis_names;
    return fmt::format("{}={}", names.empty() || names[axis].empty() ? fmt::format("axis {}", axis) : names[axis],
                       region.source_index(axis, cell.first));
}

}  // namespace muster::plot
