#include <muster/formats/array/netcdf/dimensions.hpp>

#include <muster/array/conventions/time_units.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/gridded/paths.hpp>

#include <map>
#include <set>

namespace muster::formats::netcdf {
namespace {

using array::Attribute;
using gridded::group_of;
using gridded::leaf_of;

// How the variables use one dimension.
struct Uses {
    bool any = false;
    bool in_its_group = false;
    /// From a group that has a variable of its name, which output would take for the coordinate of a new one.
    bool beside_a_namesake = false;
    /// As one of the axes that output adds.
    bool by_marks = false;
};

std::map<const Dimension*, Uses> find_uses(const Inventory& inventory) {
    std::set<std::string_view> paths;
    for (const StoredArray& stored : inventory.arrays) {
        paths.insert(stored.variable.name);
    }
    std::map<const Dimension*, Uses> all;
    for (const StoredArray& stored : inventory.arrays) {
        const array::Variable& variable = stored.variable;
        const std::string group = group_of(variable.name);
        for (const std::string& axis : variable.axis_names) {
            const Dimension* dimension = dimension_seen_from(inventory, group, axis);
            const bool is_at_home = dimension != nullptr && group_of(dimension->name) == group;
            Uses& uses = all[dimension];
            uses.any = true;
            uses.in_its_group |= is_at_home;
            uses.beside_a_namesake |= !is_at_home && paths.contains(gridded::path_in(group, axis));
            uses.by_marks |=
                &axis == variable.axis_names.data() && find_attribute(variable.attributes, marks::steps) != nullptr;
        }
    }
    return all;
}

}  // namespace

// netCDF-4 may have several unlimited dimensions. The first that some variable begins with is taken; but not for its
// coordinate alone, if that describes variables which have it further in.
std::string record_axis(const Inventory& inventory, bool is_alone) {
    for (const Dimension& dimension : inventory.dimensions) {
        if (!dimension.unlimited || (is_alone && dimension.length == 0)) {
            continue;
        }
        std::string name = leaf_of(dimension.name);
        const bool is_inner = std::ranges::any_of(inventory.arrays, [&](const StoredArray& stored) {
            return !has_records(inventory, stored, name) && std::ranges::count(stored.variable.axis_names, name) > 0;
        });
        if (std::ranges::any_of(inventory.arrays, [&](const StoredArray& stored) {
                return has_records(inventory, stored, name) && (!is_inner || stored.variable.name != dimension.name);
            })) {
            return name;
        }
    }
    return {};
}

void unlimit_times(Inventory& inventory) {
    if (!record_axis(inventory, false).empty()) {
        return;
    }
    for (Dimension& dimension : inventory.dimensions) {
        const std::string name = leaf_of(dimension.name);
        const auto is_its_coordinate = [&](const StoredArray& stored) {
            return stored.variable.name == dimension.name && stored.variable.axis_names == std::vector{name} &&
                   array::is_time_units(text_attribute(stored.variable.attributes, "units"));
        };
        const auto has_it_further_in = [&](const StoredArray& stored) {
            const std::vector<std::string>& axes = stored.variable.axis_names;
            return !axes.empty() && std::find(axes.begin() + 1, axes.end(), name) != axes.end();
        };
        if (std::ranges::any_of(inventory.arrays, is_its_coordinate) &&
            std::ranges::none_of(inventory.arrays, has_it_further_in)) {
            dimension.unlimited = true;
        }
    }
}

void mark_dimensions(Inventory& inventory, const std::string& records) {
    std::map<const Dimension*, Uses> uses = find_uses(inventory);
    std::multimap<std::int64_t, const Dimension*> by_depth;
    for (const Dimension& dimension : inventory.dimensions) {
        by_depth.emplace(std::ranges::count(dimension.name, '/'), &dimension);
    }
    std::set<const Dimension*> marked;
    for (const auto& [depth, dimension] : by_depth) {
        const std::string name = leaf_of(dimension->name);
        const Uses& own = uses[dimension];
        const Dimension* hidden =
            depth == 0 ? nullptr : dimension_seen_from(inventory, group_of(group_of(dimension->name)), name);
        const bool is_records = name == records && dimension->unlimited;
        const bool is_implied =
            depth == 0 && (is_records || own.by_marks)
                ? true
                : own.in_its_group && !own.beside_a_namesake && (depth == 0 || name != records) &&
                      (!dimension->unlimited || dimension->length == 0) &&
                      (hidden == nullptr || (hidden->length != dimension->length && !marked.contains(hidden)));
        const std::string mark = marks::name_for(marks::dimension, dimension->name);
        if (own.any && is_implied) {
            continue;
        }
        if (find_attribute(inventory.attributes, mark) != nullptr) {
            inventory.account.omit(reserved_name_text(mark));
        } else if (own.any) {
            marked.insert(dimension);
            inventory.attributes.push_back(Attribute::text(
                mark, std::string(dimension->unlimited ? marks::unlimited_dimension : marks::fixed_dimension)));
        } else {
            inventory.attributes.push_back(Attribute::number(mark, dimension->length));
        }
    }
}

// A model may look one up in a restart file. Not every tile knows how long a divided one is.
void widen_unused_dimensions(Inventory& inventory, const Tile& tile) {
    for (const Dimension& dimension : inventory.dimensions) {
        const Span* span = tile.span_of(gridded::leaf_of(dimension.name));
        const std::string mark = marks::name_for(marks::dimension, dimension.name);
        if ((span == nullptr && dimension.length >= 0) || !integer_attribute(inventory.attributes, mark)) {
            continue;
        }
        drop_attribute(inventory.attributes, mark);
        if (span != nullptr && span->length > 0) {
            inventory.attributes.push_back(Attribute::number(mark, span->length));
        }
    }
}

}  // namespace muster::formats::netcdf
