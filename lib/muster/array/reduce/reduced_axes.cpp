#include <muster/array/reduce/reduced_axes.hpp>

#include <muster/array/numbers.hpp>
#include <muster/array/select/coordinate_cells.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/text/spelling.hpp>

#include <fmt/ranges.h>

namespace muster::array {

std::string name_of_steps(const Dataset& dataset, std::size_t variable) {
    if (const std::optional<std::size_t> time = dataset.join().time_variable_of(variable)) {
        return std::string(split(dataset.variables()[*time].name, "/").back());
    }
    const std::string_view axis = text_attribute(dataset.attributes(), step_axis_attribute);
    return axis.empty() ? "step" : std::string(axis);
}

ReducedAxes::ReducedAxes(const Dataset& dataset, const std::vector<const Choice*>& data, const Reduction& reduction)
    : dataset_(&dataset), states_names_(dataset.join().states_axis_names()) {
    const bool takes_the_map = std::ranges::count(reduction.axes, Role::latitude, role_named) > 0 &&
                               std::ranges::count(reduction.axes, Role::longitude, role_named) > 0;
    for (const std::string& word : reduction.axes) {
        // A file may have its steps, and an axis "time" further in, too.
        const bool is_steps = add_steps(word, data);
        if (!add_names(word, data) && !is_steps && !(takes_the_map && add_grid(word, data)) &&
            !add_position(word, data)) {
            refuse(reduction.option(), word, data);
        }
    }
    if (reduction.grouping != Grouping::all && !has_steps_) {
        const bool are_constant = std::ranges::all_of(data, [](const Choice* one) { return one->variable.constant; });
        throw Error(Fault::usage,
                    are_constant ? dataset.name() + ": there are no steps for --by to group"
                                 : "--by groups the steps, and they are not among the axes",
                    are_constant ? "" : fmt::format("give {} time", reduction.option()));
    }
}

bool ReducedAxes::add_steps(const std::string& word, const std::vector<const Choice*>& data) {
    const std::string lower = lower_case(word);
    const bool is_usual = lower == "time" || lower == "step" ||
                          lower == lower_case(text_attribute(dataset_->attributes(), step_axis_attribute));
    const bool is_meant = std::ranges::any_of(data, [&](const Choice* choice) {
        return !choice->variable.constant &&
               (is_usual || lower == lower_case(name_of_steps(*dataset_, choice->number)));
    });
    has_steps_ = has_steps_ || is_meant;
    return is_meant;
}

// By its name; or else in another letter case; or else by what its coordinate measures, which staggered axes share.
bool ReducedAxes::add_names(const std::string& word, const std::vector<const Choice*>& data) {
    std::array<std::set<std::string>, 3> matches;
    const Role role = role_named(word);
    for (const Choice* choice : data) {
        const Variable& variable = dataset_->variables()[choice->number];
        for (const std::string& axis : variable.axis_names) {
            const std::optional<std::size_t> coordinate = find_near(*dataset_, variable.name, axis);
            if (lower_case(axis) == lower_case(word)) {
                matches.at(axis == word ? 0 : 1).insert(axis);
            } else if (role != Role::plain && coordinate && role_of(dataset_->variables()[*coordinate]) == role) {
                matches.back().insert(axis);
            }
        }
    }
    auto* const best = std::ranges::find_if(matches, [](const auto& names) { return !names.empty(); });
    if (best != matches.end()) {
        names_.merge(*best);
    }
    return best != matches.end();
}

// On a curvilinear or unstructured grid, no axis is the latitude. But it and the longitude together span some.
bool ReducedAxes::add_grid(const std::string& word, const std::vector<const Choice*>& data) {
    const Role role = role_named(word);
    if (role != Role::latitude && role != Role::longitude) {
        return false;
    }
    bool is_meant = false;
    for (const Choice* choice : data) {
        for (const Coordinate& coordinate : coordinates_of(*dataset_, choice->number)) {
            const Variable& own = dataset_->variables()[coordinate.number];
            if (role_of(own) == role && !own.axis_names.empty()) {
                names_.insert(own.axis_names.begin(), own.axis_names.end());
                is_meant = true;
            }
        }
    }
    return is_meant;
}

// Tables call such axes i0, i1 and so on.
bool ReducedAxes::add_position(const std::string& word, const std::vector<const Choice*>& data) {
    const std::optional<std::int64_t> position = to_integer(word.substr(word.starts_with('i') ? 1 : 0));
    const bool is_meant = position && std::ranges::any_of(data, [&](const Choice* choice) {
                              const auto axes = static_cast<std::int64_t>(choice->variable.axes);
                              return goes_by_position(*choice) && *position >= -axes && *position < axes;
                          });
    if (is_meant) {
        positions_.insert(*position);
    }
    return is_meant;
}

bool ReducedAxes::goes_by_position(const Choice& choice) const {
    return !states_names_ || choice.variable.axis_names.empty();
}

void ReducedAxes::refuse(const std::string& option, const std::string& word,
                         const std::vector<const Choice*>& data) const {
    std::vector<std::string> known;
    const auto add = [&](const std::string& name) {
        if (std::ranges::count(known, name) == 0) {
            known.push_back(name);
        }
    };
    for (const Choice* choice : data) {
        const Variable& variable = dataset_->variables()[choice->number];
        if (!variable.constant) {
            add(name_of_steps(*dataset_, choice->number));
        }
        for (std::size_t axis = 0; axis < variable.axes; ++axis) {
            add(variable.axis_names.empty() ? std::to_string(axis) : variable.axis_names[axis]);
        }
    }
    const std::string owner =
        data.size() == 1 ? fmt::format("'{}' has no", data.front()->variable.name) : "no variable has the";
    const std::string list = known.empty() ? "" : fmt::format("the axes are {}", fmt::join(known, ", "));
    // Any short name is a slip away from any other.
    const std::string guess = word.size() > 2 ? suggest(word, known, "") : "";
    throw Error(Fault::usage, fmt::format("{}: {}: {} axis '{}'", dataset_->name(), option, owner, word),
                guess.empty() ? list : guess + " " + list);
}

std::vector<std::size_t> ReducedAxes::of(const Choice& choice) const {
    // The choice's own may be those of a copy, such as "lat_2".
    const std::vector<std::string>& names = dataset_->variables()[choice.number].axis_names;
    const auto count = static_cast<std::int64_t>(choice.variable.axes);
    std::vector<std::size_t> axes;
    for (std::int64_t axis = 0; axis < count; ++axis) {
        if ((!names.empty() && names_.contains(names[axis])) ||
            (goes_by_position(choice) && (positions_.contains(axis) || positions_.contains(axis - count)))) {
            axes.push_back(axis);
        }
    }
    return axes;
}

}  // namespace muster::array
