#include <muster/array/copy/chunk_shape.hpp>

#include <muster/array/numbers.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

#include <set>

namespace muster::array {
namespace {

// Letter case counts only between names that differ in nothing else.
std::int64_t length_along(const Layout& layout, std::string_view axis) {
    auto found = std::ranges::find(layout.axes, axis);
    found = found != layout.axes.end() ? found : std::ranges::find(layout.axes, lower_case(axis), lower_case);
    return found == layout.axes.end() ? 0 : layout.chunk[found - layout.axes.begin()];
}

std::array<std::string_view, 3> names_of_steps(const Dataset& dataset) {
    return {text_attribute(dataset.attributes(), step_axis_attribute), "step", "time"};
}

}  // namespace

Coords chunk_asked_for(const Layout& layout, const Variable& variable) {
    if (layout.kind != Layout::Kind::grid) {
        return {};
    }
    if (layout.axes.empty()) {
        return layout.chunk.size() == variable.axes ? layout.chunk : Coords();
    }
    Coords chunk;
    std::ranges::transform(variable.axis_names, std::back_inserter(chunk),
                           [&](const std::string& axis) { return length_along(layout, axis); });
    return std::ranges::count(chunk, 0) == std::ssize(chunk) ? Coords() : chunk;
}

std::int64_t steps_asked_for(const Layout& layout, const Dataset& dataset, const Variable& variable) {
    for (const std::string_view name : names_of_steps(dataset)) {
        if (const std::int64_t length = length_along(layout, name);
            length > 0 && !variable.constant && std::ranges::count(variable.axis_names, name, lower_case) == 0) {
            return length;
        }
    }
    return 0;
}

std::string flaw_in(const Layout& layout, const Dataset& dataset, const Selection& selection) {
    if (layout.kind != Layout::Kind::grid) {
        return {};
    }
    if (!fits(layout.chunk, 1) || volume(layout.chunk) == 0 ||
        (!layout.axes.empty() && layout.axes.size() != layout.chunk.size())) {
        return "--chunks: a chunk cannot have the shape " + to_text(layout.chunk);
    }
    const auto has_its_axes = [&](const Choice& choice) { return choice.variable.axes == layout.chunk.size(); };
    if (layout.axes.empty() && std::ranges::none_of(selection.choices, has_its_axes)) {
        return fmt::format("--chunks gives {} axes, and no variable has so many", layout.chunk.size());
    }
    std::set<std::string_view> axes;
    for (const Variable& variable : layout.axes.empty() ? std::span<const Variable>() : dataset.variables()) {
        axes.insert(variable.axis_names.begin(), variable.axis_names.end());
        std::ranges::copy_if(names_of_steps(dataset), std::inserter(axes, axes.end()),
                             [&](std::string_view) { return !variable.constant; });
    }
    axes.erase("");
    for (const std::string& name : layout.axes) {
        if (std::ranges::count(axes, lower_case(name), lower_case) == 0) {
            return fmt::format(
                "--chunks: there is no axis '{}'; {}", name,
                axes.empty() ? "none has a name" : fmt::format("the axes are {}", fmt::join(axes, ", ")));
        }
    }
    return {};
}

}  // namespace muster::array
