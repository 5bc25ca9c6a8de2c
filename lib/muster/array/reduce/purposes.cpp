#include <muster/array/reduce/purposes.hpp>

#include <muster/array/conventions/time_axis.hpp>
#include <muster/array/numbers.hpp>
#include <muster/array/reduce/step_groups.hpp>
#include <muster/array/select/companions.hpp>
#include <muster/array/select/coordinates.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::array {

Purposes::Purposes(const Dataset& dataset, const std::vector<Choice>& choices)
    : dataset_(&dataset), choices_(&choices), purposes_(choices.size(), Purpose::data) {
    for (const Choice& choice : choices) {
        if (!by_name_.try_emplace(std::string(bare_name(choice.variable.name)), &choice).second) {
            throw Error(Fault::usage, fmt::format("'{}' is selected twice", choice.variable.name),
                        "reduce each region by itself");
        }
        by_number_.emplace(choice.number, &choice);
    }
    for (const Choice& choice : choices) {
        mark_companions(dataset, choice);
    }
    // Last, since bounds have the axes and the times of their coordinate, and some files list them as coordinates.
    for (const Choice& choice : choices) {
        mark(of(choice) == Purpose::coordinate ? bounds_of(choice) : nullptr, Purpose::bounds);
        const std::optional<std::size_t> time = dataset.join().time_variable_of(choice.number);
        if (time && array::bounds_of(dataset, *time) == choice.number) {
            mark(&choice, Purpose::bounds);
        }
    }
}

void Purposes::mark_companions(const Dataset& dataset, const Choice& choice) {
    const Variable& variable = choice.variable;
    const auto named_in = [&](std::string_view attribute) {
        std::vector<const Choice*> found;
        for (const std::string_view name : names_in(attribute, text_attribute(variable.attributes, attribute))) {
            // One that a user asks for by name is to be reduced as it stands.
            const Choice* other = find(variable, name);
            found.push_back(other != nullptr && other->named && other->variable.axes > 0 ? nullptr : other);
        }
        return found;
    };
    for (const std::string& axis : variable.axis_names) {
        const Choice* other = find(variable, axis);
        mark(other != &choice || !choice.named ? other : nullptr, Purpose::coordinate);
    }
    for (const Choice* other : named_in("coordinates")) {
        mark(other != &choice ? other : nullptr, Purpose::coordinate);
    }
    for (const Coordinate& coordinate : coordinates_of(dataset, choice.number)) {
        if (const auto other = by_number_.find(coordinate.number);
            coordinate.axes.empty() && other != by_number_.end()) {
            mark(other->second, Purpose::coordinate);
        }
    }
    for (const Choice* other : named_in("cell_measures")) {
        mark(other, Purpose::measure);
    }
    if (const std::vector<const Choice*> interval = named_in("time_avg_info"); interval.size() == 3) {
        mark(interval[0], Purpose::interval_begin);
        mark(interval[1], Purpose::interval_end);
        mark(interval[2], Purpose::interval_length);
    }
}

void Purposes::mark(const Choice* choice, Purpose purpose) {
    if (choice != nullptr) {
        purposes_[choice - choices_->data()] = purpose;
    }
}

const Choice* Purposes::find(const Variable& variable, std::string_view name) const {
    for (std::string_view group = group_prefix(variable.name);;
         group = group_prefix(group.substr(0, group.size() - 1))) {
        if (const auto found = by_name_.find(bare_name(std::string(group).append(name))); found != by_name_.end()) {
            return found->second;
        }
        if (group.empty()) {
            return nullptr;
        }
    }
}

const Choice* Purposes::bounds_of(const Choice& coordinate) const {
    for (const std::string_view attribute : {"climatology", "bounds"}) {
        const std::string_view name = trim(text_attribute(coordinate.variable.attributes, attribute));
        if (const Choice* found = name.empty() ? nullptr : find(coordinate.variable, name); found != nullptr) {
            return found != &coordinate ? found : nullptr;
        }
    }
    if (const std::optional<std::size_t> number = unnamed_bounds_of(*dataset_, coordinate.number)) {
        // A copy such as "lat_2" has "lat_bnds_2".
        const std::vector<Variable>& all = dataset_->variables();
        const std::string name =
            all[*number].name + coordinate.variable.name.substr(all[coordinate.number].name.size());
        const auto found = by_name_.find(bare_name(name));
        return found != by_name_.end() ? found->second : nullptr;
    }
    return nullptr;
}

}  // namespace muster::array
