#include <muster/formats/array/netcdf/module/dimensions.hpp>

#include <muster/formats/array/gridded/inventory.hpp>
#include <muster/formats/array/gridded/marks.hpp>

namespace muster::formats::netcdf::writer {

using gridded::Array;
using gridded::Axis;
using gridded::group_of;
using gridded::path_in;

// Outer groups first, so that inner ones can share their dimensions and nothing is hidden after it was used.
std::vector<std::vector<int>> Dimensions::define_for_arrays() {
    std::multimap<std::int64_t, std::size_t> by_depth;
    std::vector<std::vector<int>> ids(plan_->arrays.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const Array& array = plan_->arrays[i];
        by_depth.emplace(std::ranges::count(array.path, '/'), i);
        if (!array.steps.empty()) {
            ids[i].push_back(for_steps(array));
        }
    }
    for (const auto& [depth, i] : by_depth) {
        for (const Axis& axis : plan_->arrays[i].own_axes()) {
            ids[i].push_back(for_axis(group_of(plan_->arrays[i].path), axis));
        }
    }
    return ids;
}

bool Dimensions::define_marked(const std::string& group, const array::Attribute& attribute) {
    const std::string name = marks::subject_of(marks::dimension, attribute.name).value_or("");
    const std::string path = path_in(group, name);
    if (!allows_name(name) || file_->groups.contains(path)) {
        return false;
    }
    if (plan_->dimensions.contains(path)) {
        return true;  // It is defined, unless no variable that has it is selected.
    }
    const std::int64_t length = integer_attribute({attribute}, attribute.name).value_or(-1);
    if (const auto known = defined_.find(path); known != defined_.end()) {
        return known->second.axis.length == length || known->second.axis.whole == length || length == 0;
    }
    if (length >= 0) {
        define(group, {.name = name, .length = length, .whole = length}, false);
    }
    return length >= 0;
}

int Dimensions::for_text(const std::string& group, std::size_t size) {
    const auto length = static_cast<std::int64_t>(size);
    for (Axis axis{.name = fmt::format("string{}", size), .length = length, .whole = length};; axis.name += '_') {
        const std::string path = path_in(group, axis.name);
        const Dimension* seen = visible(group, axis.name);
        if ((seen == nullptr || seen->axis == axis) && !file_->variables.contains(path) &&
            !file_->groups.contains(path)) {
            return for_axis(group, axis);
        }
    }
}

const Dimensions::Dimension* Dimensions::visible(const std::string& group, const std::string& name) const {
    const auto home =
        gridded::nearest_group(group, [&](const std::string& within) { return has(path_in(within, name)); });
    return home ? &defined_.at(path_in(*home, name)) : nullptr;
}

// A length of 0 is unlimited too.
int Dimensions::define(const std::string& group, const Axis& axis, bool is_unlimited) {
    const std::string path = path_in(group, axis.name);
    const int group_id = file_->groups.at(group);
    int id = 0;
    file_->check(nc_def_dim(group_id, axis.name.c_str(), is_unlimited ? NC_UNLIMITED : axis.length, &id), path);
    file_->given_name(path, [&](char* name) { return nc_inq_dimname(group_id, id, name); });
    defined_.emplace(path, Dimension{axis, id});
    return id;
}

int Dimensions::for_steps(const Array& array) {
    const Axis& axis = array.axes.front();
    const std::string home = array.is_unlimited ? plan_->home_of(group_of(array.path), axis.name).value_or("") : "";
    const auto known = defined_.find(path_in(home, axis.name));
    return known != defined_.end() ? known->second.id : define(home, axis, array.is_unlimited);
}

int Dimensions::for_axis(const std::string& group, const Axis& axis) {
    const std::string path = path_in(group, axis.name);
    const std::optional<std::string> home = plan_->home_of(group, axis.name);
    if (home && !has(path_in(*home, axis.name))) {
        return define(*home, axis, plan_->dimensions.at(path_in(*home, axis.name)));
    }
    // Without a mark, a variable of its name here is the coordinate of a dimension here.
    const Dimension* seen = visible(group, axis.name);
    if (seen != nullptr && seen->axis == axis && (home || has(path) || !file_->variables.contains(path))) {
        return seen->id;
    }
    return define(group, axis, false);
}

}  // namespace muster::formats::netcdf::writer
