#pragma once

#include <muster/array/reduce/step_groups.hpp>
#include <muster/array/reduce/weights.hpp>

namespace muster::array {

/// A variable of the output, and how its cells come about.
struct Outcome {
    enum class Way : std::uint8_t {
        copied,
        reduced,
        /// A coordinate that has become a scalar, or its bounds. Those are known beforehand.
        listed,
    };

    Way way = Way::copied;
    Variable variable;
    /// Ascending. A constant has the one step `no_step`.
    std::vector<Step> steps;
    /// What it is made of.
    const Choice* choice = nullptr;

    Method method = Method::mean;
    /// The choice's axes that are reduced, and those that the output has. An index makes an axis neither.
    std::vector<std::size_t> axes;
    std::vector<std::size_t> kept_axes;
    /// Null if the steps stay as they are.
    std::shared_ptr<const StepGroups> groups;
    /// Otherwise they weigh alike, whatever the groups say.
    bool weighs_steps = false;
    std::vector<Weight> weights;

    /// If it is listed: one for each step, or two for bounds.
    std::vector<double> values;

    /// The choice's steps that make one of the output's.
    [[nodiscard]] std::vector<WeightedStep> members_of(Step step) const {
        if (!groups) {
            return {{.step = step}};
        }
        std::vector<WeightedStep> members;
        for (const WeightedStep& member : groups->groups[step].members) {
            if (std::ranges::binary_search(choice->steps, member.step)) {
                members.push_back({.step = member.step, .weight = weighs_steps ? member.weight : 1});
            }
        }
        return members;
    }

    /// Of a list with an entry for each of the choice's axes, those of the output's.
    template <class List>
    [[nodiscard]] List kept(const List& all) const {
        List some;
        for (const std::size_t axis : kept_axes) {
            some.push_back(all[axis]);
        }
        return some;
    }
};

}  // namespace muster::array
