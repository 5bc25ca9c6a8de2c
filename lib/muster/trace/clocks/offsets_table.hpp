#pragma once

#include <muster/base/io/input_file.hpp>
#include <muster/trace/clocks/shift_plan.hpp>

namespace muster::trace {

/// Sets the `table` of ranks in `plan` from a file. That has the columns `rank`, `offset` and perhaps `at`; or it is a
/// bare list, on one line or in one column, that starts with the lowest of `ranks`. Throws if it has any other rank.
MUSTER_INTERNAL void read_offsets(const Context& context, const InputPointer& file, std::span<const Rank> ranks,
                                  ShiftPlan& plan);

}  // namespace muster::trace
