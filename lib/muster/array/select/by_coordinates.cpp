#include <muster/array/select/by_coordinates.hpp>

#include <muster/array/element_text.hpp>
#include <muster/array/select/coordinate_ranges.hpp>
#include <muster/array/select/nearest.hpp>
#include <muster/array/subscript.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

#include <cmath>

namespace muster::array {
namespace {

// Without its coordinate.
Target parse_target(std::string_view name, std::string_view text, const std::string& what) {
    const std::vector<std::string_view> ends = split(text, ":");
    const auto number = [&](std::string_view end, double open) {
        const std::optional<Bytes> value =
            ends.size() == 2 && trim(end).empty() ? bytes_of(open) : parse_element(end, type_of<double>());
        if (!value || ends.size() > 2 || std::isnan(load<double>(value->data()))) {
            throw Error(Fault::usage,
                        fmt::format("{}: '{}' is not a number, or two with a colon between them", what, trim(text)),
                        lower_case(name).find("time") != std::string::npos ? "--time takes dates" : "");
        }
        return load<double>(value->data());
    };
    return {.value = number(ends.front(), -HUGE_VAL),
            .last = ends.size() > 1 ? std::optional(number(ends.back(), HUGE_VAL)) : std::nullopt};
}

// A subscript for each of the axes along which they all lie.
std::vector<Subscript> find_cells(const Assembly& described, std::span<const Target> targets, const std::string& what) {
    const auto ranges = std::ranges::count_if(targets, [](const Target& target) { return target.last.has_value(); });
    if (ranges == std::ssize(targets)) {
        return cells_in_ranges(described, targets);
    }
    const std::vector<std::size_t>& axes = targets[0].coordinate.axes;
    if (ranges > 0 || targets.size() != axes.size()) {
        fail(Fault::usage,
             "{}: '{}' varies along {} {}, so a point needs as many such coordinates, each with one value", what,
             described.dataset().variables()[targets[0].coordinate.number].name, axes.size(),
             axes.size() > 1 ? "axes" : "axis");
    }
    const Coords index = nearest_cell(described, targets);
    std::vector<Subscript> subscripts;
    std::ranges::transform(axes, std::back_inserter(subscripts),
                           [&](std::size_t axis) { return Subscript{.start = index[axis], .is_index = true}; });
    return subscripts;
}

Assembly assembly_at(const Dataset& dataset, const Choice& choice, Step step) {
    return {dataset, choice, std::move(join_fields(dataset, choice, step).front())};
}

// The coordinates of the first and of the last cell that were found.
std::vector<double> corners_of(const Assembly& described, std::span<const Target> targets,
                               const std::vector<Subscript>& found) {
    CoordinateCells cells(described, targets);
    std::vector<double> values;
    for (const bool is_last : {false, true}) {
        Box corner{cells.plane().origin, Coords(cells.plane().axes(), 1)};
        for (const std::size_t axis : targets[0].coordinate.axes) {
            const std::int64_t first = found[axis].start.value_or(0);
            corner.origin[axis] = is_last ? found[axis].stop.value_or(first + 1) - 1 : first;
        }
        if (corner = intersection(corner, cells.plane()); !corner.empty()) {
            cells.visit(corner, [&](const Coords& /*index*/, const CoordinateCells::Point& point) {
                std::ranges::replace_copy_if(
                    point, std::back_inserter(values), [](double value) { return std::isnan(value); }, HUGE_VAL);
            });
        }
    }
    return values;
}

// The same indices serve all steps, so they must mean the same place at each. Whole grids would take long to compare.
void require_still(const Dataset& dataset, const Choice& choice, const std::vector<Step>& steps,
                   std::span<const Target> targets, const std::vector<Subscript>& found) {
    std::vector<double> first;
    for (const Step step : steps) {
        const std::vector<double> corners = corners_of(assembly_at(dataset, choice, step), targets, found);
        first = first.empty() ? corners : first;
        if (corners.size() == first.size() && corners != first) {
            throw Error(Fault::usage,
                        fmt::format("{}: the grid of '{}' moves: '{}' at step {} is not as at step {}", dataset.name(),
                                    choice.variable.name, dataset.variables()[targets[0].coordinate.number].name, step,
                                    steps.front()),
                        "choose steps at which it stands still, with --step or --time; or select by index");
        }
    }
}

}  // namespace

std::vector<Subscript> subscripts_by_coordinates(const Dataset& dataset, std::size_t number, std::string_view text,
                                                 const ChosenSteps& chosen_steps) {
    const Choice choice{.number = number, .variable = dataset.variables()[number]};
    const std::string what = fmt::format("{}[{}]", choice.variable.name, text);
    std::vector<std::string> items;
    std::vector<std::pair<std::string_view, Target>> wishes;
    for (const std::string_view item : split(text, ",")) {
        if (const std::size_t sign = item.find('~'); sign != std::string_view::npos) {
            const std::string_view name = trim(item.substr(0, sign));
            wishes.emplace_back(name, parse_target(name, item.substr(sign + 1), what));
        } else if (!trim(item).empty()) {
            items.emplace_back(trim(item));
        }
    }
    const bool has_both =
        std::ranges::count_if(wishes, [](const auto& wish) { return role_named(wish.first) != Role::plain; }) > 1;
    std::map<std::vector<std::size_t>, std::vector<Target>> by_axes;
    for (auto& [name, target] : wishes) {
        target.coordinate = find_coordinate(dataset, number, name, has_both);
        target.role = role_of(dataset.variables()[target.coordinate.number]);
        by_axes[target.coordinate.axes].push_back(target);
    }
    std::vector<Step> steps = dataset.steps_of(number);
    if (steps.empty()) {
        fail(Fault::usage, "{}: '{}' has no values", dataset.name(), choice.variable.name);
    }
    const auto has_steps = [&](const Target& target) {
        return !choice.variable.constant && !dataset.variables()[target.coordinate.number].constant;
    };
    if (std::ranges::any_of(wishes, [&](const auto& wish) { return has_steps(wish.second); })) {
        const std::vector<Step> chosen = chosen_steps(number);
        steps = chosen.empty() ? std::vector{steps.front()} : chosen;
    }
    // They stand in the list too, so that no axis is given twice.
    for (const auto& [axes, targets] : by_axes) {
        std::ranges::transform(axes, std::back_inserter(items),
                               [](std::size_t axis) { return fmt::format("#{}=:", axis); });
    }
    std::vector<Subscript> subscripts =
        parse_subscripts(fmt::format("{}", fmt::join(items, ",")), choice.variable, what);
    const Assembly described = assembly_at(dataset, choice, steps.front());
    for (const auto& [axes, targets] : by_axes) {
        for (std::size_t i = 0; const Subscript& found : find_cells(described, targets, what)) {
            subscripts[axes[i++]] = found;
        }
        if (std::ranges::any_of(targets, has_steps)) {
            require_still(dataset, choice, steps, targets, subscripts);
        }
    }
    return subscripts;
}

}  // namespace muster::array
