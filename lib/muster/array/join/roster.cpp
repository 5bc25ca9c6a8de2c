#include <muster/array/join/roster.hpp>

namespace muster::array {

void Roster::add(std::vector<Step> steps, Member member) {
    const std::size_t group = group_of_steps_.try_emplace(std::move(steps), groups_.size()).first->second;
    groups_.resize(group_of_steps_.size());
    groups_[group].push_back(member);
}

void Roster::finish(const std::vector<Step>& left_out) {
    groups_by_step_.clear();
    for (const auto& [steps, group] : group_of_steps_) {
        for (const Step step : steps) {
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
    std::vector<Step> steps;
    for (const auto& [step, group] : groups_by_step_) {
        if (steps.empty() || steps.back() != step) {
            steps.push_back(step);
        }
    }
    return steps;
}

std::vector<Roster::Member> Roster::at(Step step) const {
    std::vector<Member> members;
    for (const auto& entry :
         std::ranges::equal_range(groups_by_step_, step, {}, &std::pair<Step, std::size_t>::first)) {
        members.insert(members.end(), groups_[entry.second].begin(), groups_[entry.second].end());
    }
    std::ranges::sort(members);
    return members;
}

}  // namespace muster::array
