#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/formats/registry.hpp>
#include <muster/trace/trace.hpp>

namespace muster::formats {

[[nodiscard]] std::span<const Format* const> trace_formats();

struct TraceOpenOptions {
    /// The format of all the inputs. Empty: each is recognised by its content.
    std::string from;
    std::optional<std::uint64_t> expected_ranks;
    /// The caller reads the trace once and needs no summary, so a lone pipe may be read as it comes.
    bool one_pass = false;
    /// Files of one rank, by any of their names, and the rank that each is to have.
    std::vector<std::pair<std::string, trace::Rank>> assigned_ranks;
    bool notes_gaps = true;
    /// As `Trace::check_ranks` takes it.
    bool needs_all_ranks = false;
    /// As `TraceSurvey::share`.
    std::function<std::vector<Bytes>(Bytes)> share;
};

/// Adds a part for each input that holds a trace.
MUSTER_API void survey_traces(const Context& context, std::span<const Input> inputs, const TraceOpenOptions& options,
                              const trace::AddPart& add);

/// Surveys files of any readable formats, and presents them as one trace.
[[nodiscard]] MUSTER_API trace::Trace open_trace(const Context& context, std::span<const Input> inputs,
                                                 const TraceOpenOptions& options = {});

/// `format` is a trace format that can be written. The other arguments must outlive the sink.
[[nodiscard]] MUSTER_API std::unique_ptr<trace::Sink> create_trace_sink(const Context& context, const Format& format,
                                                                        const trace::Definitions& definitions,
                                                                        OutputFile& output);

/// Writes all of `trace` in `format`. The caller commits the output.
MUSTER_API void write_trace(const trace::Trace& trace, const Format& format, OutputFile& output);

}  // namespace muster::formats
