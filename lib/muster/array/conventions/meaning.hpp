#pragma once

#include <muster/array/model.hpp>

namespace muster::array {

/// A text attribute of a variable: the members of its enumeration, or the fields of its compound.
constexpr std::string_view type_attribute = "muster_type";

/// Names what makes equal stored values mean different things in two definitions of a variable: its packing, its fill
/// values, its type's members, or the origin of its times. Empty if nothing does. Unless `both_are_whole`, what one
/// lacks does not count.
[[nodiscard]] std::string_view other_meaning(const Variable& a, const Variable& b, bool both_are_whole);

}  // namespace muster::array
