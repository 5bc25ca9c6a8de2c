#pragma once

// The array model with the limits and checks that only muster's own code needs.

#include <muster/array/box.hpp>
#include <muster/array/element_type.hpp>
#include <muster/base/bytes.hpp>

#include <algorithm>

namespace muster::array {

constexpr std::int64_t max_rank = (std::int64_t{1} << 31U) - 1;
constexpr std::size_t max_name_size = 4096;

/// A text attribute of a file: the name of the axis that its steps came from, such as netCDF's unlimited one.
constexpr std::string_view step_axis_attribute = "muster_step_axis";

/// The form of a name by which variables are told apart.
[[nodiscard]] MUSTER_INTERNAL std::string_view bare_name(std::string_view name);
/// For messages: "'T' at step 3", or "'T'" for a constant.
[[nodiscard]] MUSTER_INTERNAL std::string describe(const Variable& variable, Step step);
/// Why these cannot be stored; empty if they can.
[[nodiscard]] MUSTER_INTERNAL std::string flaw_in(const Variable& variable);
[[nodiscard]] MUSTER_INTERNAL std::string flaw_in(const std::vector<Attribute>& attributes);
[[nodiscard]] MUSTER_INTERNAL std::string flaw_in(const Identity& identity);

}  // namespace muster::array
