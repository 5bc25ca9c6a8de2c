#pragma once

#include <muster/array/model.hpp>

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

    void add(std::vector<Step> steps, Member member);
    /// Call it after the last `add`, and before asking. `left_out` is ascending.
    void finish(const std::vector<Step>& left_out);

    /// Both ascending.
    [[nodiscard]] std::vector<Step> steps() const;
    [[nodiscard]] std::vector<Member> at(Step step) const;

private:
    std::map<std::vector<Step>, std::size_t> group_of_steps_;
    std::vector<std::vector<Member>> groups_;
    std::vector<std::pair<Step, std::size_t>> groups_by_step_;
};

}  // namespace muster::array
