#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/trace/clocks/shift_plan.hpp>

namespace muster::trace {

/// Copies `input`, which is the one native file of `trace`, changing only the frames' base times. It writes nothing
/// and returns false unless all the trace's ranks have the same constant offset.
[[nodiscard]] MUSTER_API bool shift_frames(const Trace& trace, const InputPointer& input, const ShiftPlan& plan,
                                           OutputFile& output);

}  // namespace muster::trace
