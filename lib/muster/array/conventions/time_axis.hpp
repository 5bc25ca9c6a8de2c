#pragma once

#include <muster/array/conventions/time_units.hpp>

#include <map>
#include <set>

namespace muster::array {

/// The start of a path, up to and with its last slash. Empty at the root.
[[nodiscard]] std::string_view group_prefix(std::string_view name);

/// Finds, in each group, the scalar that says when its steps were.
class TimeFinder {
public:
    /// `step_axes` are the names that the inputs give to the axis of their steps. It must outlive the finder.
    explicit TimeFinder(const std::set<std::string, std::less<>>& step_axes) : step_axes_(&step_axes) {}

    void consider(std::size_t number, const Variable& variable);

    /// The numbers of those that were found, by their `group_prefix`.
    [[nodiscard]] std::map<std::string, std::size_t, std::less<>> found() const;

private:
    const std::set<std::string, std::less<>>* step_axes_;
    /// How sure the signs are, the surest least; and the number.
    std::map<std::string, std::pair<int, std::size_t>, std::less<>> best_;
};

/// What `by_group` has for the variable's own group, or else for the nearest one around it. Null if there is nothing.
template <class Value>
[[nodiscard]] const Value* in_nearest_group(const std::map<std::string, Value, std::less<>>& by_group,
                                            std::string_view name) {
    for (std::string_view group = group_prefix(name);; group = group_prefix(group.substr(0, group.size() - 1))) {
        if (const auto found = by_group.find(group); found != by_group.end()) {
            return &found->second;
        }
        if (group.empty()) {
            return nullptr;
        }
    }
}

}  // namespace muster::array
