#pragma once

// The trace formats, as muster's own code uses them.

#include <muster/base/io/output_file.hpp>
#include <muster/formats/registry.hpp>
#include <muster/formats/trace_formats.hpp>
#include <muster/trace/merge/parts.hpp>

namespace muster::formats {

/// Adds a part for each input that holds a trace. `share` is that of `TraceSurvey`.
MUSTER_INTERNAL void survey_traces(const Context& context, std::span<const Input> inputs,
                                   const TraceOpenOptions& options, const trace::AddPart& add,
                                   const std::function<std::vector<Bytes>(Bytes)>& share = {});

/// `format` is a trace format that can be written. The other arguments must outlive the sink.
[[nodiscard]] MUSTER_INTERNAL std::unique_ptr<trace::Sink> create_trace_sink(const Context& context,
                                                                             const Format& format,
                                                                             const trace::Definitions& definitions,
                                                                             OutputFile& output);

/// Writes all of `trace` in `format`. The caller commits the output.
MUSTER_INTERNAL void write_trace(const trace::Trace& trace, const Format& format, OutputFile& output);

}  // namespace muster::formats
