#pragma once

// How a selection becomes arrays that each have one shape, as netCDF, HDF5 and Zarr demand.

#include <muster/array/select/joined_field.hpp>
#include <muster/formats/array/gridded/paths.hpp>

#include <map>

namespace muster::formats::gridded {

/// What a format can hold.
struct Rules {
    std::string_view title;
    bool (*holds)(const array::ElementType& type);
    /// For one part of a path.
    bool (*allows_name)(std::string_view name);
    /// Set if every axis needs a name, and one name stands for one axis throughout a group.
    bool (*allows_axis_name)(std::string_view name) = nullptr;
    /// Its unlimited axis stands for the steps from 0 on, without a mark.
    bool has_records = false;
    /// Its readers look for the coordinate of an axis in the array of that name.
    bool has_coordinates = false;
};

struct Axis {
    /// May be empty, unless the format needs names.
    std::string name;
    std::int64_t length = 0;
    /// Which indices of how long an axis it has: two cuts of one axis must not share coordinates.
    std::int64_t start = 0;
    std::int64_t stride = 1;
    std::int64_t whole = 0;

    auto operator<=>(const Axis&) const = default;
};

struct Array {
    /// Without a leading slash.
    std::string path;
    /// A string's is as wide as the longest.
    array::ElementType type;
    array::Coords shape;
    std::vector<Axis> axes;
    array::Coords chunk;
    /// If chunks were asked to span steps: the whole chunks that are gathered together. Otherwise empty.
    array::Coords block;
    Bytes fill;
    /// With the marks, and `_FillValue` if the fill value needs it.
    std::vector<array::Attribute> attributes;
    /// Those along its first axis. Empty if it has no step axis.
    std::vector<array::Step> steps;
    /// Those of `steps` that the variable lacks, and at which the array has `fill`.
    std::vector<array::Step> missing_steps;
    /// They are all the output's steps, or all those of the group that declares their dimension.
    bool is_unlimited = false;
    /// The blocks of a local variable, end to end.
    bool is_joined = false;
    /// Its values are the numbers of its `steps`.
    bool is_step_coordinate = false;
    /// An int32 scalar that is there only for its attributes.
    bool is_container = false;

    /// Without the step axis.
    [[nodiscard]] std::span<const Axis> own_axes() const { return std::span(axes).subspan(steps.empty() ? 0 : 1); }
};

/// Where a variable's cells of one step go.
struct Slot {
    std::size_t array = 0;
    /// Along the step axis, if there is one.
    std::int64_t index = 0;
    /// The `OutputField::cells_before` of its first block.
    std::int64_t cells_before = 0;
};

struct Plan {
    /// A joined array is followed by its counts.
    std::vector<Array> arrays;
    /// The attributes of each group, by path. The root's is empty.
    std::map<std::string, std::vector<array::Attribute>> groups;
    /// For each choice, one for each of its steps; none if it is left out.
    std::vector<std::vector<Slot>> slots;
    /// The paths of the dimensions that marks put in a group for its variables, and whether each is unlimited.
    std::map<std::string, bool> dimensions;

    /// The nearest group, from `group` outwards, that has one of the `dimensions` by this name.
    [[nodiscard]] std::optional<std::string> home_of(const std::string& group, const std::string& name) const {
        return nearest_group(group,
                             [&](const std::string& within) { return dimensions.contains(path_in(within, name)); });
    }
    /// Otherwise a reader has made them up, and nothing is lost if one has to change.
    bool has_stated_axis_names = true;
};

struct PlanOptions {
    Rules rules;
    array::Identity identity;
    /// Of the file.
    const std::vector<array::Attribute>* attributes = nullptr;
    /// For messages.
    std::string output;
    /// Without its folder. Empty for a pipe.
    std::string file_name;
    array::Layout layout;
};

/// Throws if the format cannot hold a variable, unless the context is lossy.
[[nodiscard]] Plan make_plan(const array::Dataset& dataset, const array::Selection& selection,
                             const PlanOptions& options);

/// An index drops its axis, except the one along which blocks are joined.
[[nodiscard]] inline bool keeps_axis(const array::Choice& choice, std::size_t axis) {
    return !choice.drops(axis) || (choice.variable.local && axis == 0);
}

/// How far each rank's blocks reach along the joined axis. Blocks of unknown ranks count as a rank each.
[[nodiscard]] std::vector<std::int64_t> counts_of(const array::Choice& choice,
                                                  std::span<const array::JoinedField> blocks);

}  // namespace muster::formats::gridded
