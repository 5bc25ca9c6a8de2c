#pragma once

// Attributes with reserved names, which keep what a format or the array model has no place for.
// muster-array-formats(7) describes their values.

#include <muster/array/conventions/meaning.hpp>

#include <optional>

namespace muster::formats::marks {

// What formats with fixed shapes lack. Sinks write these; sources use them, and do not show them.

/// On a variable whose first axis is its steps: their numbers, as `array::steps_text` writes them.
constexpr std::string_view steps = "muster_steps";
/// On a variable that is a box of a larger one, as `array split` writes it: lists without the step axis.
constexpr std::string_view offset = "muster_offset";
constexpr std::string_view count = "muster_count";
constexpr std::string_view shape = "muster_shape";
/// On a variable with any of those: the names of its axes, by which `check_marks` sees what other programs have done.
constexpr std::string_view dimensions = "muster_dimensions";
/// On the coordinate of a step axis, which is no variable of the dataset.
constexpr std::string_view step_numbers = "muster_step_numbers";
/// On a variable of the dataset that is such a coordinate: its attribute "axis" is the sink's.
constexpr std::string_view added_axis = "muster_added_axis";
/// On the first of the HDF5 datasets NAME.stepN, which are one array: their count, their steps, and that axis's name.
constexpr std::string_view first_step = "muster_first_step";
/// On an HDF5 dataset that has a NaN in the place of its fill value: that value.
constexpr std::string_view nan_for = "muster_nan_for";
/// At the root of an HDF5 file: the group of what was made for viewers from the other datasets.
constexpr std::string_view for_viewers = "muster_for_viewers";
/// On a file that `array split` wrote: its `array::Identity`.
constexpr std::string_view rank = "muster_rank";
constexpr std::string_view ranks = "muster_ranks";
/// On a netCDF char variable whose last dimension runs along the characters of one element: its length.
constexpr std::string_view width = "muster_width";

// What the model lacks. Sources make these, and they travel as ordinary attributes until they reach a sink whose
// format has the real thing. One that ends in an underscore is followed by a name.

/// On a group that has nothing else.
constexpr std::string_view group = "muster_group";
/// On a group: a netCDF dimension that its variables do not imply. One that none of them uses has its length, and any
/// other one of the two texts.
constexpr std::string_view dimension = "muster_dimension_";
constexpr std::string_view fixed_dimension = "fixed";
constexpr std::string_view unlimited_dimension = "unlimited";
/// On a group: a named type, as a `gridded::Datatype`.
constexpr std::string_view named_type = "muster_named_type_";
/// On a group: "soft" or "hard" and a path, or "external", a file and a path, as lines.
constexpr std::string_view link = "muster_link_";
/// On a variable: its `gridded::Datatype`.
constexpr std::string_view type = array::type_attribute;
/// On a variable that is a second name of an HDF5 dataset: the first.
constexpr std::string_view same_as = "muster_same_as";
/// On a variable: the value of an HDF5 dataset's unwritten cells, which does not mean that a cell is missing.
constexpr std::string_view unwritten = "muster_unwritten";
/// On a variable: HDF5's dimension scales and maximum shape, as `AxisFact`s.
constexpr std::string_view axes = "muster_axes";
/// On a variable that is an HDF5 dimension scale: its name as a scale.
constexpr std::string_view scale = "muster_scale";
/// On a variable of shape (0), which stands for an HDF5 dataset with a null dataspace.
constexpr std::string_view null_space = "muster_null_space";
constexpr std::string_view comment = "muster_comment";
/// Beside an HDF5 attribute: its `gridded::Datatype`; and its shape, as in "2,3", or "null".
constexpr std::string_view type_of = "muster_type_of_";
constexpr std::string_view shape_of = "muster_shape_of_";
/// Beside an attribute: "string" if netCDF has its one text as NC_STRING. In a netCDF file it says instead what
/// netCDF cannot, and is not shown: "bool", "list" for a list of one, or "bool list".
constexpr std::string_view form_of = "muster_form_of_";
/// On a file that was joined from tiles: their histories, where they are not the first tile's.
constexpr std::string_view other_histories = "muster_other_histories";

/// The numbers in a `steps` attribute. Nothing unless they ascend and there are `length`: another program may have cut
/// the axis.
[[nodiscard]] MUSTER_INTERNAL std::optional<std::vector<array::Step>> parse_steps(std::string_view text,
                                                                                  std::int64_t length);

/// The name of the attribute that says `mark` of `path`: for "g/x", "g/muster_dimension_x".
[[nodiscard]] MUSTER_INTERNAL std::string name_for(std::string_view mark, std::string_view path);
/// The reverse. Nothing if `name` is not that of such an attribute.
[[nodiscard]] MUSTER_INTERNAL std::optional<std::string> subject_of(std::string_view mark, std::string_view name);
/// Whether HDF5 output makes something else of an attribute of this name.
[[nodiscard]] MUSTER_INTERNAL bool belongs_to_hdf5(std::string_view name);

/// A line of an `axes` attribute: "1 scale grid/x", "1 unlabelled", "0 limit 50" or "0 unlimited".
struct AxisFact {
    /// Not counting a step axis.
    std::size_t axis = 0;
    std::string word;
    std::string value;
};
/// Lines of another form are left out.
[[nodiscard]] MUSTER_INTERNAL std::vector<AxisFact> parse_axes(std::string_view text);
[[nodiscard]] MUSTER_INTERNAL array::Attribute axes_attribute(const std::vector<AxisFact>& facts);

}  // namespace muster::formats::marks
