#pragma once

// Shifting files, in whichever way their formats allow.

#include <muster/formats/trace_files.hpp>
#include <muster/trace/clocks/shift_plan.hpp>

namespace muster::operations {

/// Writes `trace`, which was opened from `inputs`, with the plan applied. The caller commits the output.
MUSTER_INTERNAL void write_shifted(const trace::Trace& trace, std::span<const Input> inputs,
                                   const trace::ShiftPlan& plan, const formats::Format& format, OutputFile& output);

/// Replaces each input with its shifted form, in its own format. All are replaced, or none: none if one is
/// still being written, or holds something that would be lost.
MUSTER_INTERNAL void shift_in_place(const Context& context, std::span<const Input> inputs, const std::string& from,
                                    const trace::ShiftPlan& plan);

}  // namespace muster::operations
