#include <muster/formats/array/gridded/axes.hpp>

#include <muster/array/numbers.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/marks.hpp>

namespace muster::formats::gridded {
namespace {

using array::Step;

std::size_t first_own_axis(const Array& array) { return array.steps.empty() ? 0 : 1; }

class Namer {
public:
    Namer(Plan& plan, const Rules& rules) : plan_(&plan), rules_(&rules) {
        for (const Array& array : plan.arrays) {
            arrays_[array.path] = &array;
            for (const Axis& axis : array.axes) {
                given_.insert(axis.name);
            }
        }
    }

    void name_steps(const std::string& wanted) {
        const bool is_given = allows(wanted) && !plan_->groups.contains(wanted);
        const std::string base = is_given ? wanted : "step";
        std::map<std::string, std::set<Step>> steps_by_home;
        for (const Array& array : plan_->arrays) {
            steps_by_home[home_of(group_of(array.path), base)].insert(array.steps.begin(), array.steps.end());
        }
        std::map<std::pair<std::string, std::vector<Step>>, std::string> names;
        for (Array& array : plan_->arrays) {
            if (array.steps.empty()) {
                continue;
            }
            const std::string home = home_of(group_of(array.path), base);
            array.is_unlimited = array.steps.size() == steps_by_home[home].size();
            std::string& name = names[{home, array.steps}];
            if (name.empty()) {
                const auto namesake = arrays_.find(base);
                const bool is_coordinate = namesake != arrays_.end() && namesake->second->shape.size() == 1 &&
                                           namesake->second->steps == array.steps && !given_.contains(base);
                const bool takes_base = array.is_unlimited && (is_given || is_coordinate || is_unused("", base));
                name = takes_base ? base : numbered("", base);
            }
            array.axes.front().name = name;
            step_axes_.emplace(path_in(name == base ? home : "", name), &array);
        }
    }

    // A coordinate variable has the first claim to its name.
    void name_others(const Context& context) {
        for (const bool coordinates : {true, false}) {
            for (Array& array : plan_->arrays) {
                const std::size_t first = first_own_axis(array);
                const bool is_coordinate =
                    array.axes.size() == first + 1 && array.axes[first].name == leaf_of(array.path);
                if (!named_.contains(&array) && (is_coordinate || !coordinates)) {
                    named_.insert(&array);
                    const std::string stem = stem_for(array);
                    for (std::size_t axis = first; axis < array.axes.size(); ++axis) {
                        name_axis(array, axis, stem);
                    }
                }
            }
        }
        if (renamed_ > 0 && plan_->has_stated_axis_names) {
            context.omit(fmt::format("{}{}: in {} its name is not allowed, or stands for another axis", first_renamed_,
                                     renamed_ > 1 ? fmt::format(", and {} more likewise", renamed_ - 1) : "",
                                     rules_->title));
        }
    }

private:
    [[nodiscard]] bool allows(const std::string& name) const {
        return !name.empty() && name.find('\0') == std::string::npos &&
               (rules_->allows_axis_name == nullptr || rules_->allows_axis_name(name));
    }

    [[nodiscard]] std::string home_of(const std::string& group, const std::string& name) const {
        return plan_->home_of(group, name).value_or("");
    }

    // One of the arrays whose step axis is seen from `group` by this name; null if there is none.
    [[nodiscard]] const Array* with_step_axis(const std::string& group, const std::string& name) const {
        const auto found = step_axes_.find(path_in(home_of(group, name), name));
        return found == step_axes_.end() ? nullptr : found->second;
    }

    [[nodiscard]] bool is_taken(const std::string& group, const std::string& name) const {
        const std::string path = path_in(group, name);
        return with_step_axis(group, name) != nullptr || taken_.contains(path) || plan_->groups.contains(path);
    }

    // A name that we make up must not meet one that the inputs have.
    [[nodiscard]] bool is_unused(const std::string& group, const std::string& name) const {
        return !is_taken(group, name) && !given_.contains(name) && !arrays_.contains(path_in(group, name));
    }

    std::string numbered(const std::string& group, const std::string& base) {
        int& last = numbers_.try_emplace(path_in(group, base), 1).first->second;
        std::string name;
        do {
            name = fmt::format("{}_{}", base, ++last);
        } while (!is_unused(group, name));
        return name;
    }

    // For the names that are made up. Arrays of one shape share the first one's, so that readers can combine them.
    std::string stem_for(const Array& array) {
        const std::span<const Axis> axes = array.own_axes();
        return stems_.try_emplace({group_of(array.path), {axes.begin(), axes.end()}}, leaf_of(array.path))
            .first->second;
    }

    void name_axis(Array& array, std::size_t number, const std::string& stem) {
        Axis& axis = array.axes[number];
        const std::string group = group_of(array.path);
        const std::string given = axis.name;
        // netCDF-4 allows the records' dimension further in, too.
        if (const Array* other = with_step_axis(group, given); other != nullptr && other->axes.front() == axis &&
                                                               other->steps.front() == 0 &&
                                                               other->steps.back() == axis.length - 1) {
            return;
        }
        const bool is_given = allows(given);
        if (!is_given) {
            axis.name = fmt::format("{}_dim{}", stem, number - first_own_axis(array));
            axis.name = allows(axis.name) ? axis.name : fmt::format("dim{}", number);
        }
        std::string& name = names_[{group, axis}];
        if (name.empty()) {
            const bool is_free = is_given ? !is_taken(group, given) : is_unused(group, axis.name);
            name = is_free ? axis.name : numbered(group, axis.name);
            taken_.insert(path_in(group, name));
        }
        if (!given.empty() && name != given && renamed_++ == 0) {
            first_renamed_ = fmt::format("the axis '{}' of '{}' becomes '{}'", given, array.path, name);
        }
        axis.name = name;
    }

    Plan* plan_;
    const Rules* rules_;
    std::map<std::string, const Array*> arrays_;
    std::set<const Array*> named_;
    std::set<std::string> given_;
    /// These two go by paths.
    std::map<std::string, const Array*> step_axes_;
    std::set<std::string> taken_;
    std::map<std::string, int> numbers_;
    std::map<std::pair<std::string, Axis>, std::string> names_;
    std::map<std::pair<std::string, std::vector<Axis>>, std::string> stems_;
    std::size_t renamed_ = 0;
    std::string first_renamed_;
};

}  // namespace

void name_axes(const Context& context, Plan& plan, const Rules& rules, const std::string& step_name) {
    Namer namer(plan, rules);
    namer.name_steps(step_name);
    if (rules.allows_axis_name != nullptr) {
        namer.name_others(context);
    }
}

void add_step_coordinates(Plan& plan) {
    // VTK knows the axis of time only by this, or by units. Without it, a 3-D variable has an axis too many.
    const array::Attribute is_time = array::Attribute::text("axis", "T");
    for (Array& array : plan.arrays) {
        const auto has = [&](std::string_view name) { return find_attribute(array.attributes, name) != nullptr; };
        if (array.path == "step" && !array.steps.empty() && array.axes.size() == 1 && array.axes[0].name == "step" &&
            !array.type.is_text() && !has("axis") && !has("units")) {
            array.attributes.push_back(is_time);
            array.attributes.push_back(array::Attribute::text(std::string(marks::added_axis), "for viewers"));
        }
    }
    std::map<std::string, Array> coordinates;
    std::set<std::string> taken;
    for (const Array& array : plan.arrays) {
        taken.insert(leaf_of(array.path));
        std::ranges::transform(array.own_axes(), std::inserter(taken, taken.end()), &Axis::name);
        const std::string name = array.steps.empty() ? "" : array.axes.front().name;
        if ((name == "step" || name.starts_with("step_")) && !coordinates.contains(name)) {
            coordinates[name] = {
                .path = name,
                .type = array::type_of<std::int64_t>(),
                .shape = {array.shape.front()},
                .axes = {array.axes.front()},
                .attributes = {array::Attribute::text(std::string(marks::step_numbers), "as the writer gave them"),
                               is_time},
                .steps = array.steps,
                .is_unlimited = array.is_unlimited,
                .is_step_coordinate = true};
        }
        // Groups may have step axes of their own.
        if (plan.home_of(group_of(array.path), name)) {
            taken.insert(name);
        }
    }
    for (auto& [name, coordinate] : coordinates) {
        if (!taken.contains(name) && !plan.groups.contains(name)) {
            plan.arrays.push_back(std::move(coordinate));
        }
    }
}

}  // namespace muster::formats::gridded
