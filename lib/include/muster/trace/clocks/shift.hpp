#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/trace/clocks/shift_plan.hpp>
#include <muster/trace/trace.hpp>

namespace muster::trace {

/// The trace with the plan's offsets added and recorded. If they differ between ranks or over time, it is sorted anew
/// within the memory budget; an event that would fall before its predecessor is held, and counted. `trace` has a
/// summary, and must outlive the result. Throws if a time overflows.
[[nodiscard]] MUSTER_API Trace shifted(const Trace& trace, const ShiftPlan& plan);

/// Copies `input`, which is the one native file of `trace`, changing only the frames' base times. It writes nothing
/// and returns false unless all the trace's ranks have the same constant offset.
[[nodiscard]] MUSTER_API bool shift_frames(const Trace& trace, const InputPointer& input, const ShiftPlan& plan,
                                           OutputFile& output);

}  // namespace muster::trace
