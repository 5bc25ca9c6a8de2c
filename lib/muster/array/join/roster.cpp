#include <muster/array/join/roster.hpp>

namespace muster::array {

void Roster::add(SharedSteps steps, Member member) {
    const auto [group, is_new] = group_of_steps_.try_emplace(steps.get(), groups_.size());
    if (is_new) {
        groups_.push_back({.steps = std::move(steps)});
    }
    std::vector<Run>& runs = groups_[group->second].runs;
    if (runs.empty() || member != Member{runs.back().first.source + runs.back().count, runs.back().first.variable}) {
        runs.push_back({.first = member, .count = 0});
    }
    ++runs.back().count;
}

void Roster::finish(const std::vector<Step>& left_out) {
    groups_by_step_.clear();
    is_uniform_ = groups_.size() == 1 && left_out.empty();
    for (std::size_t group = 0; !is_uniform_ && group < groups_.size(); ++group) {
        for (const Step step : *groups_[group].steps) {
            if (!std::ranges::binary_search(left_out, step)) {
                groups_by_step_.emplace_back(step, group);
            }
        }
    }
    if (!std::ranges::is_sorted(groups_by_step_)) {
        std::ranges::sort(groups_by_step_);
    }
}

std::vector<Step> Roster::steps() const {
    if (is_uniform_) {
        return *groups_.front().steps;
    }
    std::vector<Step> steps;
    for (const auto& [step, group] : groups_by_step_) {
        if (steps.empty() || steps.back() != step) {
            steps.push_back(step);
        }
    }
    return steps;
}

std::vector<std::size_t> Roster::groups_at(Step step) const {
    std::vector<std::size_t> groups;
    if (is_uniform_ && std::ranges::binary_search(*groups_.front().steps, step)) {
        groups.push_back(0);
    }
    for (const auto& entry :
         std::ranges::equal_range(groups_by_step_, step, {}, &std::pair<Step, std::size_t>::first)) {
        groups.push_back(entry.second);
    }
    return groups;
}

std::vector<Roster::Member> Roster::at(Step step) const {
    std::vector<Member> members;
    const std::vector<std::size_t> groups = groups_at(step);
    for (const std::size_t group : groups) {
        for (const Run& run : groups_[group].runs) {
            for (std::size_t i = 0; i < run.count; ++i) {
                members.push_back({run.first.source + i, run.first.variable});
            }
        }
    }
    if (groups.size() > 1) {
        std::ranges::sort(members);
    }
    return members;
}

}  // namespace muster::array
