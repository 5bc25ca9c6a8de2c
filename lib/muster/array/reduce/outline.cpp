#include <muster/array/reduce/outline.hpp>

#include <muster/array/conventions/meaning.hpp>
#include <muster/array/conventions/recoding.hpp>
#include <muster/array/conventions/time_axis.hpp>
#include <muster/array/reduce/definitions.hpp>
#include <muster/array/reduce/plain_values.hpp>
#include <muster/array/reduce/purposes.hpp>
#include <muster/array/reduce/reduced_axes.hpp>
#include <muster/array/reduce/survey.hpp>
#include <muster/array/select/companions.hpp>
#include <muster/array/select/coordinate_cells.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

namespace muster::array {
namespace {

using Purpose = Purposes::Purpose;

// Why no method has a meaning for it, as in "is text". Empty if they have.
std::string obstacle_to_reducing(const Variable& variable) {
    if (variable.local) {
        return "has a block for each rank, and no global shape";
    }
    if (variable.type.is_text()) {
        return "holds no numbers";
    }
    if (text_attribute(variable.attributes, type_attribute).find("enum") != std::string_view::npos &&
        variable.type.kind != Kind::boolean) {
        return "is an enumeration";
    }
    const bool is_number = with_number_type(variable.type, [](auto /*zero*/) {}) || variable.type == half_type ||
                           variable.type.kind == Kind::boolean;
    return is_number ? "" : "is " + variable.type.name();
}

std::string leaf_name(const Variable& variable) { return std::string(split(variable.name, "/").back()); }

// The least and the greatest of a coordinate's values.
struct Extremes {
    double least = NAN;
    double greatest = NAN;

    void include(const Assembly& assembly) {
        // Longitudes that have been taken across their seam go on past it.
        constexpr double full_circle = 360;
        const bool wraps = assembly.region().wrapped_axis().has_value();
        std::optional<double> last;
        for_each_meaning(assembly, [&](double value) {
            last = wraps && last ? value - full_circle * std::round((value - *last) / full_circle) : value;
            least = std::fmin(least, *last);
            greatest = std::fmax(greatest, *last);
        });
    }
};

std::vector<const Choice*> data_among(const Dataset& dataset, const std::vector<Choice>& choices,
                                      const Purposes& purposes) {
    std::vector<const Choice*> data;
    for (const Choice& choice : choices) {
        if (purposes.of(choice) == Purpose::data && !choice.steps.empty()) {
            data.push_back(&choice);
        }
    }
    if (data.empty()) {
        throw Error(Fault::usage, dataset.name() + ": nothing is selected to reduce, but for coordinates",
                    "'muster array stats' gives the range of one");
    }
    return data;
}

class Outliner {
public:
    Outliner(const Dataset& dataset, Selection& selection, const Reduction& reduction)
        : dataset_(&dataset),
          selection_(&selection),
          reduction_(&reduction),
          purposes_(dataset, selection.choices),
          data_(data_among(dataset, selection.choices, purposes_)),
          axes_(dataset, data_, reduction),
          weights_(dataset, reduction.weights, data_),
          outline_{.reduces_steps = axes_.has_steps()} {}

    Outline run() {
        group_all_steps();
        for (Choice& choice : selection_->choices) {
            const Purpose purpose = purposes_.of(choice);
            if (choice.steps.empty() || purpose == Purpose::bounds || is_replaced_by_dates(choice)) {
                continue;
            }
            if (purpose == Purpose::data) {
                add_data(choice);
            } else if (purpose == Purpose::coordinate) {
                add_coordinate(choice);
            } else {
                add_description(choice, purpose);
            }
        }
        for (const auto& [time, groups] : groups_) {
            if (groups->text_dates) {
                add_dates(*groups);
            }
        }
        require_answers();
        const std::set<const Outcome*> with_holes = survey_inputs(*dataset_, selection_->steps, outline_.outcomes);
        for (Outcome& outcome : outline_.outcomes) {
            if (outcome.way == Outcome::Way::reduced) {
                define_reduced(*dataset_, *reduction_, with_holes.contains(&outcome) || !outcome.weights.empty(),
                               outcome);
            }
            if (outcome.choice != nullptr) {
                mend_references(outcome);
            }
        }
        return std::move(outline_);
    }

private:
    // Groups of a file may each have a time of their own.
    void group_all_steps() {
        std::map<std::optional<std::size_t>, std::pair<std::size_t, std::vector<Step>>> by_time;
        for (const Choice* choice : data_) {
            if (axes_.has_steps_of(*choice)) {
                const std::optional<std::size_t> time = dataset_->join().time_variable_of(choice->number);
                std::vector<Step>& steps =
                    by_time.try_emplace(time, choice->number, std::vector<Step>()).first->second.second;
                std::vector<Step> all;
                std::ranges::set_union(steps, choice->steps, std::back_inserter(all));
                steps = std::move(all);
            }
        }
        for (const auto& [time, users] : by_time) {
            groups_[time] =
                std::make_shared<const StepGroups>(group_steps(*dataset_, users.first, users.second, *reduction_));
        }
    }

    [[nodiscard]] bool is_replaced_by_dates(const Choice& choice) const {
        return !choice.named && std::ranges::any_of(groups_, [&](const auto& entry) {
            return entry.second->text_dates == choice.number;
        });
    }

    // Dates that were texts become a coordinate as CF has it, with bounds.
    void add_dates(const StepGroups& groups) {
        const std::string_view axis = text_attribute(dataset_->attributes(), step_axis_attribute);
        const std::string_view group = group_prefix(dataset_->variables()[*groups.text_dates].name);
        Outcome time{.way = Outcome::Way::listed,
                     .variable = {.name = fmt::format("{}{}", group, axis.empty() ? "time" : axis)}};
        while (dataset_->find(time.variable.name) || dataset_->find(time.variable.name + "_bnds")) {
            time.variable.name += "_";
        }
        define_anew(time.variable, type_of<double>(), {});
        const Instant origin = day_of(groups.groups.front().time) * one_day;
        set_text_attribute(time.variable, "units", "seconds since " + date_text(origin, text_calendar));
        set_text_attribute(time.variable, "calendar", std::string(name_of(text_calendar)));
        Outcome ends = time;
        ends.variable.name += "_bnds";
        ends.variable.axes = 1;
        ends.variable.axis_names = {"bnds"};
        set_text_attribute(time.variable, "axis", "T");
        set_text_attribute(time.variable, groups.is_climatology ? "climatology" : "bounds", leaf_name(ends.variable));
        const TimeUnits units = *TimeUnits::of(time.variable);
        for (const StepGroup& period : groups.groups) {
            time.steps.push_back(std::ssize(time.steps));
            time.values.push_back(units.number_for(period.time));
            ends.values.insert(ends.values.end(),
                               {units.number_for(period.extent->begin), units.number_for(period.extent->end)});
        }
        ends.steps = time.steps;
        outline_.outcomes.push_back(std::move(time));
        outline_.outcomes.push_back(std::move(ends));
    }

    // Nothing if it has no step in any group.
    [[nodiscard]] std::optional<Outcome> begin_outcome(const Choice& choice, Outcome::Way way) const {
        Outcome outcome{.way = way, .variable = choice.variable, .steps = choice.steps, .choice = &choice};
        const std::vector<std::size_t> reduced = axes_.of(choice);
        for (std::size_t axis = 0; axis < choice.variable.axes; ++axis) {
            if (std::ranges::count(reduced, axis) > 0) {
                outcome.axes.push_back(axis);
            } else if (!choice.drops(axis)) {
                outcome.kept_axes.push_back(axis);
            }
        }
        Variable& variable = outcome.variable;
        variable.axes = outcome.kept_axes.size();
        variable.axis_names = variable.axis_names.empty() ? variable.axis_names : outcome.kept(variable.axis_names);
        if (!choice.subscripts.empty()) {
            remove_attribute(variable, "muster_axes");
            remove_attribute(variable, "muster_same_as");
        }
        if (axes_.has_steps_of(choice)) {
            const auto found = groups_.find(dataset_->join().time_variable_of(choice.number));
            outcome.groups = found == groups_.end() ? std::make_shared<const StepGroups>() : found->second;
            outcome.steps.clear();
            for (Step step = 0; step < std::ssize(outcome.groups->groups); ++step) {
                if (!outcome.members_of(step).empty()) {
                    outcome.steps.push_back(step);
                }
            }
        }
        return outcome.steps.empty() ? std::nullopt : std::optional(std::move(outcome));
    }

    // Null if there is nothing to add. Otherwise valid until the next is added.
    Outcome* add(const Choice& choice, Outcome::Way way, Method method = Method::mean) {
        std::optional<Outcome> outcome = choice.variable.local ? std::nullopt : begin_outcome(choice, way);
        if (!outcome) {
            return nullptr;
        }
        outcome->method = method;
        kept_.insert(&choice);
        if (way == Outcome::Way::reduced && method != Method::mean) {
            spoiled_terms_.insert(&choice);
        }
        if (way == Outcome::Way::reduced) {
            selection_->choices[&choice - selection_->choices.data()].only_real_values = true;
        }
        return &outline_.outcomes.emplace_back(std::move(*outcome));
    }

    void leave_out(const Choice& choice, const std::string& cause, const std::string& hint = "") {
        const Error error(Fault::usage, fmt::format("{}: {}", dataset_->name(), cause), hint);
        if (choice.named) {
            throw Error(error);
        }
        first_refusal_ = first_refusal_.value_or(error);
        notes_.push_back(cause + "; left out");
    }

    void add_data(const Choice& choice) {
        const std::string& name = choice.variable.name;
        const std::string obstacle = obstacle_to_reducing(choice.variable);
        if (!axes_.touches(choice) && !choice.variable.local) {
            add(choice, Outcome::Way::copied);
            if (choice.named) {
                notes_.push_back(fmt::format("'{}' has none of these axes, and stays as it is", name));
                outline_.answers.push_back(name);
            }
        } else if (!obstacle.empty()) {
            leave_out(choice, fmt::format("'{}' {}, so it cannot be reduced", name, obstacle));
        } else if (const std::string lack = weights_.lack(choice, axes_.of(choice), axes_.has_steps_of(choice));
                   !lack.empty()) {
            leave_out(choice, lack, "--weights takes a list, such as area_t,area_u");
        } else if (Outcome* outcome = add(choice, Outcome::Way::reduced, reduction_->method)) {
            outcome->weighs_steps = true;
            outcome->weights = weights_.fitting(choice);
            add_lengths_of_times(*outcome);
            add_cell_method(*dataset_, *reduction_, *outcome);
            if (choice.named || !weights_.has(choice.number)) {
                has_reduced_ = true;
                outline_.answers.push_back(name);
            }
        }
    }

    // A time that is not the first axis has not become the steps, and its cells weigh by their bounds all the same.
    void add_lengths_of_times(Outcome& outcome) const {
        const Variable& variable = dataset_->variables()[outcome.choice->number];
        if (reduction_->equal_steps || (outcome.method != Method::mean && outcome.method != Method::std) ||
            variable.axis_names.empty()) {
            return;
        }
        for (const std::size_t axis : outcome.axes) {
            const std::optional<std::size_t> time = find_near(*dataset_, variable.name, variable.axis_names[axis]);
            const bool is_time =
                time && is_time_units(text_attribute(dataset_->variables()[*time].attributes, "units"));
            const std::optional<std::size_t> bounds = is_time ? bounds_of(*dataset_, *time) : std::nullopt;
            if (bounds && dataset_->variables()[*bounds].constant &&
                first_shape(*dataset_, *bounds) == Coords{first_shape(*dataset_, outcome.choice->number)[axis], 2}) {
                outcome.weights.push_back({.coordinate = {.number = *bounds, .axes = {axis}}, .is_bounds = true});
            }
        }
    }

    // Cells that are taken together have the sum of their areas.
    void add_description(const Choice& choice, Purpose purpose) {
        const bool is_over_cells = !axes_.of(choice).empty();
        Method method = is_over_cells || purpose == Purpose::interval_length ? Method::sum : Method::mean;
        if (purpose == Purpose::interval_begin || purpose == Purpose::interval_end) {
            method = purpose == Purpose::interval_begin ? Method::min : Method::max;
        }
        if (!axes_.touches(choice)) {
            add(choice, Outcome::Way::copied);
        } else if (obstacle_to_reducing(choice.variable).empty() && !(is_over_cells && axes_.has_steps_of(choice))) {
            if (Outcome* outcome = add(choice, Outcome::Way::reduced, method)) {
                outcome->weighs_steps = method == Method::mean;
            }
        }
    }

    void add_coordinate(const Choice& choice) {
        const Choice* bounds = purposes_.bounds_of(choice);
        bounds = bounds != nullptr && !kept_.contains(bounds) && !bounds->steps.empty() ? bounds : nullptr;
        const bool has_numbers = obstacle_to_reducing(choice.variable).empty();
        const bool bounds_have_numbers = bounds != nullptr && obstacle_to_reducing(bounds->variable).empty();
        const std::optional<Outcome> outcome = begin_outcome(choice, Outcome::Way::listed);
        if (!axes_.touches(choice)) {
            add(choice, Outcome::Way::copied);
            if (bounds != nullptr && !axes_.touches(*bounds)) {
                add(*bounds, Outcome::Way::copied);
            }
        } else if (has_numbers && outcome && outcome->kept_axes.empty() && outcome->axes.size() < 2) {
            add_scalar_coordinate(choice, bounds_have_numbers ? bounds : nullptr);
        } else if (has_numbers && outcome && outcome->axes.empty()) {
            // Some models write their grid at every step.
            add(choice, Outcome::Way::reduced);
            if (bounds_have_numbers && axes_.of(*bounds).empty()) {
                add(*bounds, axes_.touches(*bounds) ? Outcome::Way::reduced : Outcome::Way::copied);
            }
        }
    }

    // It lies in the middle of its new bounds, which take in all the cells.
    void add_scalar_coordinate(const Choice& choice, const Choice* bounds) {
        Outcome& coordinate = *add(choice, Outcome::Way::listed);
        const bool is_time = coordinate.groups && coordinate.groups->time == choice.number;
        const bool is_climatology = is_time && coordinate.groups->is_climatology;
        Outcome ends{.way = Outcome::Way::listed,
                     .variable = define_bounds(choice, bounds, is_climatology),
                     .steps = coordinate.steps};
        for (const Step step : coordinate.steps) {
            const std::array<double, 3> numbers =
                is_time ? times_of(choice, coordinate.groups->groups[step]) : extent_of(coordinate, bounds, step);
            coordinate.values.push_back(numbers[1]);
            ends.values.insert(ends.values.end(), {numbers[0], numbers[2]});
        }
        Variable& variable = coordinate.variable;
        define_anew(variable, type_of<double>(), {});
        set_text_attribute(variable, is_climatology ? "bounds" : "climatology", "");
        set_text_attribute(variable, is_climatology ? "climatology" : "bounds", leaf_name(ends.variable));
        remove_attribute(variable, "edges");
        remove_attribute(variable, "formula_terms");
        remove_attribute(ends.variable, "formula_terms");
        if (bounds != nullptr) {
            kept_.insert(bounds);
        }
        outline_.outcomes.push_back(std::move(ends));
    }

    // These two give the lower bound, the value and the upper bound.
    [[nodiscard]] std::array<double, 3> times_of(const Choice& time, const StepGroup& group) const {
        const TimeUnits& units = dataset_->join().times_of(time.number)->units();
        if (!group.extent) {
            return {NAN, NAN, NAN};
        }
        return {units.number_for(group.extent->begin), units.number_for(group.time),
                units.number_for(group.extent->end)};
    }

    [[nodiscard]] std::array<double, 3> extent_of(const Outcome& coordinate, const Choice* bounds, Step step) const {
        Extremes extremes;
        for (const WeightedStep& member : coordinate.members_of(step)) {
            const Step own = bounds != nullptr && bounds->variable.constant ? no_step : member.step;
            const bool has_bounds = bounds != nullptr && std::ranges::binary_search(bounds->steps, own);
            extremes.include(has_bounds ? plan_field(*dataset_, *bounds, own)
                                        : plan_field(*dataset_, *coordinate.choice, member.step));
        }
        return {extremes.least, std::midpoint(extremes.least, extremes.greatest), extremes.greatest};
    }

    [[nodiscard]] Variable define_bounds(const Choice& coordinate, const Choice* bounds, bool is_climatology) const {
        Variable variable = bounds != nullptr ? bounds->variable : Variable{.name = coordinate.variable.name + "_bnds"};
        while (bounds == nullptr && purposes_.find(variable, leaf_name(variable)) != nullptr) {
            variable.name += "_";
        }
        const bool has_axis =
            bounds != nullptr && !variable.axis_names.empty() && first_shape(*dataset_, bounds->number).back() == 2;
        variable.axis_names = {has_axis ? variable.axis_names.back() : "bnds"};
        variable.axes = 1;
        variable.constant = coordinate.variable.constant;
        define_anew(variable, type_of<double>(), {});
        // Readers look for the units of ordinary bounds at their coordinate.
        for (const char* name : {"units", "calendar"}) {
            if (is_climatology || is_time_units(text_attribute(variable.attributes, "units"))) {
                set_text_attribute(variable, name, std::string(text_attribute(coordinate.variable.attributes, name)));
            }
        }
        return variable;
    }

    void require_answers() const {
        if (!has_reduced_) {
            throw first_refusal_.value_or(Error(Fault::usage, dataset_->name() + ": there is nothing to reduce"));
        }
        std::ranges::for_each(notes_, [&](const std::string& note) { dataset_->context().note(note); });
    }

    // Attributes name no variable that has been left out, and they name the coordinates that have lost their axis.
    void mend_references(Outcome& outcome) const {
        const Variable& input = outcome.choice->variable;
        const auto is_gone = [&](std::string_view name) {
            const Choice* other = purposes_.find(input, name);
            return other != nullptr && !kept_.contains(other);
        };
        const auto names = [&](std::string_view attribute) {
            return names_in(attribute, text_attribute(input.attributes, attribute));
        };
        std::vector<std::string_view> coordinates = names("coordinates");
        std::erase_if(coordinates, is_gone);
        for (std::size_t i = 0; i < outcome.axes.size() && !input.axis_names.empty(); ++i) {
            const std::string& axis = input.axis_names[outcome.axes[i]];
            const Choice* other = purposes_.find(input, axis);
            if (other != outcome.choice && kept_.contains(other) && std::ranges::count(coordinates, axis) == 0) {
                coordinates.emplace_back(axis);
            }
        }
        if (coordinates != names("coordinates")) {
            set_text_attribute(outcome.variable, "coordinates", fmt::format("{}", fmt::join(coordinates, " ")));
        }
        for (const std::string_view attribute : {"bounds", "cell_measures"}) {
            if (outcome.way != Outcome::Way::listed && std::ranges::any_of(names(attribute), is_gone)) {
                remove_attribute(outcome.variable, attribute);
            }
        }
        drop_references(outcome.variable, is_gone);
        const auto is_spoiled = [&](std::string_view name) {
            return spoiled_terms_.contains(purposes_.find(input, name));
        };
        if (std::ranges::any_of(names("formula_terms"), is_spoiled)) {
            remove_attribute(outcome.variable, "formula_terms");
        }
    }

    const Dataset* dataset_;
    Selection* selection_;
    const Reduction* reduction_;
    Purposes purposes_;
    std::vector<const Choice*> data_;
    ReducedAxes axes_;
    WeightChoice weights_;
    Outline outline_;
    /// By the variable that tells their time.
    std::map<std::optional<std::size_t>, std::shared_ptr<const StepGroups>> groups_;
    /// The choices that the output has in some form.
    std::set<const Choice*> kept_;
    /// Those that have become sums, extremes or deviations, and so no longer fit a formula for the levels.
    std::set<const Choice*> spoiled_terms_;
    bool has_reduced_ = false;
    std::optional<Error> first_refusal_;
    std::vector<std::string> notes_;
};

}  // namespace

Outline make_outline(const Dataset& dataset, Selection& selection, const Reduction& reduction) {
    return Outliner(dataset, selection, reduction).run();
}

}  // namespace muster::array
