#pragma once

// Attributes by which formats with fixed shapes keep what they have no place for. Sinks write them; sources use them,
// and do not show them. See muster-array-formats(7).

#include <muster/array/variable.hpp>

#include <optional>

namespace muster::formats::marks {

/// On a variable whose first axis is its steps: their numbers, as `array::steps_text` writes them.
constexpr std::string_view steps = "muster_steps";
/// On a variable that is a box of a larger one, as `array split` writes it: lists without the step axis.
constexpr std::string_view offset = "muster_offset";
constexpr std::string_view count = "muster_count";
constexpr std::string_view shape = "muster_shape";
/// On such a file: its `array::Identity`.
constexpr std::string_view rank = "muster_rank";
constexpr std::string_view ranks = "muster_ranks";
/// The start of a file attribute that has the length of a netCDF dimension which no variable uses. The dimension's
/// name follows. Unlike the others it is shown, and netCDF output makes a dimension of it again.
constexpr std::string_view dimension = "muster_dimension_";

/// The numbers in a `steps` attribute. Nothing unless they ascend and there are `length`: another program may have cut
/// the axis.
[[nodiscard]] MUSTER_API std::optional<std::vector<array::Step>> parse_steps(std::string_view text,
                                                                             std::int64_t length);

}  // namespace muster::formats::marks
