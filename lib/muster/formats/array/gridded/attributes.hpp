#pragma once

// The attributes that the formats with fixed shapes write.

#include <muster/array/numbers.hpp>
#include <muster/formats/array/gridded/datatype.hpp>
#include <muster/formats/array/gridded/plan.hpp>
#include <muster/formats/row/omissions.hpp>

namespace muster::formats::gridded {

constexpr std::string_view fill_attribute = "_FillValue";
constexpr std::string_view missing_attribute = "missing_value";

using array::element_of;
using array::find_attribute;

/// Its own, and `_FillValue` unless one of them has `fill_value`. Marks are fitted to the axes that it keeps.
[[nodiscard]] std::vector<array::Attribute> attributes_of(const Context& context, const array::Choice& choice,
                                                          const Bytes& fill_value);
/// Empty if the inputs give none.
[[nodiscard]] std::string step_axis_name(const std::vector<array::Attribute>& file_attributes);
/// One named "GROUP/NAME" goes to that group if the plan has it, and any other to the root. Marks also give the plan
/// its dimensions.
void place_file_attributes(const Context& context, const std::vector<array::Attribute>& attributes,
                           const PlanOptions& options, Plan& plan);

/// Appends the line, unless it is empty, to the root's "history".
void add_history(const std::string& line, Plan& plan);

/// Removes it from `attributes`. Nothing if there is none of that name.
[[nodiscard]] MUSTER_INTERNAL std::optional<array::Attribute> take_attribute(std::vector<array::Attribute>& attributes,
                                                                             std::string_view name);

/// Removes their marks from the `attributes` of a group, and returns them by their paths.
[[nodiscard]] MUSTER_INTERNAL std::map<std::string, Datatype> take_named_types(
    const std::string& group, std::vector<array::Attribute>& attributes);

}  // namespace muster::formats::gridded
