#pragma once

// Paths of groups and arrays. They have no leading slash, and the root's is empty.

#include <optional>
#include <string>

namespace muster::formats::gridded {

[[nodiscard]] inline std::string group_of(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    return std::string(path.substr(0, slash == std::string_view::npos ? 0 : slash));
}
[[nodiscard]] inline std::string leaf_of(std::string_view path) {
    return std::string(path.substr(path.rfind('/') + 1));
}
[[nodiscard]] inline std::string path_in(const std::string& group, const std::string& name) {
    return group.empty() ? name : group + '/' + name;
}

/// The innermost group that passes `test`, from `group` outwards. This is how netCDF finds a dimension by its name.
template <class Test>
[[nodiscard]] std::optional<std::string> nearest_group(std::string group, const Test& test) {
    while (!test(group)) {
        if (group.empty()) {
            return std::nullopt;
        }
        group = group_of(group);
    }
    return group;
}

}  // namespace muster::formats::gridded
