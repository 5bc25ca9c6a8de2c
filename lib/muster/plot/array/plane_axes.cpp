#include <muster/plot/array/plane_axes.hpp>

#include <muster/array/numbers.hpp>
#include <muster/array/select/coordinates.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/wide.hpp>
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
        const auto cell = static_cast<std::int64_t>(Wide{knot} * (direction.length - 1) / (count - 1));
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
    const array::Packing packing = array::Packing::of(variable);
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
        return number.empty() ? NAN : number[0] * packing.scale + packing.offset;
    });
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

PlaneAxis axis_along(const Plane& plane, const Direction& direction, int ticks, bool is_upright) {
    const array::Dataset& dataset = plane.assembly().dataset();
    for (const array::Coordinate& coordinate : coordinates_of(dataset, plane.choice().number)) {
        if (!direction.axis || coordinate.axes != std::vector{*direction.axis} ||
            coordinate.number == plane.choice().number) {
            continue;
        }
        std::vector<Knot> knots = coordinate_knots(plane, direction, coordinate);
        if (!has_one_trend(knots)) {
            continue;
        }
        const array::Variable& variable = dataset.variables()[coordinate.number];
        const bool is_depth = is_upright && lower_case(text_attribute(variable.attributes, "positive")) == "down";
        const bool is_reversed = (knots.front().value > knots.back().value) != is_depth;
        for (Knot& knot : knots) {
            knot.at = is_reversed ? 1 - knot.at : knot.at;
        }
        return {.axis = {.label = label_of(variable), .ticks = round_ticks(knots, ticks)}, .is_reversed = is_reversed};
    }
    return plain_axis(plane, direction, ticks);
}

}  // namespace muster::plot
