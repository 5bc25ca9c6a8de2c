#include <muster/plot/array/plane.hpp>

#include <muster/array/numbers.hpp>
#include <muster/base/fail.hpp>

#include <fmt/ranges.h>

namespace muster::plot {
namespace {

std::pair<std::size_t, bool> extent_of(const array::Choice& choice) {
    return {choice.variable.axes, !choice.variable.constant};
}

// Of several, one that has more axes than the others, or as many and steps too, is what a user means: the rest tend
// to describe it.
std::string variable_to_plot(const array::Dataset& dataset, const array::Request& request) {
    std::vector<array::Choice> choices = select(dataset, request).choices;
    if (choices.empty()) {
        fail(Fault::usage, "{}: there is no variable to plot", dataset.name());
    }
    std::ranges::stable_sort(choices, std::greater(), extent_of);
    if (choices.size() == 1 || (request.variables.empty() && extent_of(choices[0]) > extent_of(choices[1]))) {
        return choices[0].variable.name;
    }
    constexpr std::size_t most_named = 20;
    std::vector<std::string> names;
    for (const array::Choice& choice : std::span(choices).first(std::min(choices.size(), most_named))) {
        names.push_back(choice.variable.name);
    }
    throw Error(
        Fault::usage, fmt::format("{}: a plot shows one variable, not {}", dataset.name(), choices.size()),
        fmt::format("-v chooses one of {}{}", fmt::join(names, ", "), choices.size() > most_named ? ", ..." : ""));
}

}  // namespace

Plane::Plane(const array::Dataset& dataset, array::Request request) {
    request.only_real_values = true;
    if (const std::string name = variable_to_plot(dataset, request); request.variables.empty()) {
        request.variables = {name};
    }
    choose(dataset, request);
    // Dates that leave no room for an axis of time stand for their last step.
    const auto long_axes =
        std::ranges::count_if(assembly_->region().window().shape, [](std::int64_t length) { return length > 1; });
    if (request.steps.empty() && choice().steps.size() > 1 && long_axes > (request.times.empty() ? 0 : 1)) {
        request.steps = std::to_string(choice().steps.back());
        request.times.clear();
        choose(dataset, request);
    }

    const array::Box& window = assembly_->region().window();
    std::vector<Direction> directions;
    if (choice().steps.size() > 1) {
        directions.push_back({.length = std::ssize(choice().steps)});
    }
    for (std::size_t axis = 0; axis < window.axes(); ++axis) {
        if (window.shape[axis] > 1) {
            directions.push_back({.axis = axis, .first = window.origin[axis], .length = window.shape[axis]});
        }
    }
    if (window.empty() || directions.empty()) {
        throw Error(Fault::usage,
                    fmt::format("{}: the selection of '{}' has {}", dataset.name(), choice().variable.name,
                                window.empty() ? "no cells" : "only one value"),
                    "'muster array cat' prints values");
    }
    if (directions.size() > 2) {
        refuse(directions);
    }
    across_ = directions.back();
    up_ = directions.size() == 2 ? directions.front() : Direction();
}

void Plane::choose(const array::Dataset& dataset, const array::Request& request) {
    assembly_.reset();
    selection_ = select(dataset, request);
    const array::Variable& variable = choice().variable;
    if (variable.local || choice().steps.empty()) {
        fail(Fault::usage, "{}: '{}' has {}, so it cannot be plotted", dataset.name(), variable.name,
             variable.local ? "a block for each rank and no global shape" : "no steps");
    }
    assembly_.emplace(dataset, choice(), std::move(join_fields(dataset, choice(), choice().steps.back()).front()));
    Bytes zero(assembly_->type().size);
    std::ranges::fill(zero, 0);
    if (!to_number(assembly_->type(), zero)) {
        fail(Fault::usage, "{}: '{}' holds {}, which cannot be plotted", dataset.name(), variable.name,
             variable.type.name());
    }
}

void Plane::refuse(const std::vector<Direction>& directions) const {
    const array::Variable& variable = choice().variable;
    const bool has_steps = !directions.front().axis;
    std::string hint = "choose one step, as with --step last";
    if (directions.size() > (has_steps ? 3 : 2)) {
        // The last two long axes stay whole, and the others get their first index.
        const bool by_name = !variable.axis_names.empty() && std::ranges::count(variable.axis_names, "") == 0;
        std::vector<std::string> subscripts;
        for (std::size_t axis = 0; axis < variable.axes; ++axis) {
            const array::Region& region = assembly_->region();
            const std::string index = std::to_string(region.source_index(axis, region.window().origin[axis]));
            if (axis != directions.back().axis && axis != directions.end()[-2].axis) {
                subscripts.push_back(by_name ? variable.axis_names[axis] + "=" + index : index);
            } else if (!by_name) {
                subscripts.emplace_back(":");
            }
        }
        hint = fmt::format("choose a plane, as with -v '{}[{}]'", variable.name, fmt::join(subscripts, ", "));
    }
    throw Error(Fault::usage,
                fmt::format("{}: '{}' is {}{}, and a plot has two axes at most", assembly_->dataset().name(),
                            variable.name, array::to_text(assembly_->region().window().shape),
                            has_steps ? fmt::format(" at {} steps", directions.front().length) : ""),
                hint);
}

Direction Plane::part(const Direction& direction, const array::Box& box, array::Step step) const {
    if (const std::optional<std::size_t> axis = direction.axis) {
        return {.axis = axis, .first = box.origin[*axis] - direction.first, .length = box.shape[*axis]};
    }
    const std::vector<array::Step>& steps = choice().steps;
    return {.first = direction.length == 1 ? 0 : std::ranges::lower_bound(steps, step) - steps.begin()};
}

}  // namespace muster::plot
