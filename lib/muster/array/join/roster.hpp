#pragma once

#include <muster/array/shared_lists.hpp>

#include <map>

namespace muster::array {

/// Who has something at which step. A job's ranks all have the same steps, so each list of them is kept once.
class Roster {
public:
    struct Member {
        std::size_t source;
        std::size_t variable;
        auto operator<=>(const Member&) const = default;
    };

    /// `steps` are from one `SharedLists`, and the sources come in ascending order.
    void add(SharedSteps steps, Member member);
    /// Call it after the last `add`, and before asking. `left_out` is ascending.
    void finish(const std::vector<Step>& left_out);

    /// Both ascending.
    [[nodiscard]] std::vector<Step> steps() const;
    [[nodiscard]] std::vector<Member> at(Step step) const;
    /// Equal for steps that have the same members.
    [[nodiscard]] std::vector<std::size_t> groups_at(Step step) const;

private:
    /// Sources that follow one another, and have one number for the variable.
    struct Run {
        Member first;
        std::size_t count;
    };
    struct Group {
        SharedSteps steps;
        std::vector<Run> runs;
    };

    std::map<const std::vector<Step>*, std::size_t> group_of_steps_;
    std::vector<Group> groups_;
    /// The one group's steps are all there is to know.
    bool is_uniform_ = false;
    std::vector<std::pair<Step, std::size_t>> groups_by_step_;
};

}  // namespace muster::array
