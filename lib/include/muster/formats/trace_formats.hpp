#pragma once

// Reading and writing traces in any format.

#include <muster/trace/trace.hpp>

namespace muster::formats {

struct TraceOpenOptions {
    /// The format of all the inputs. Empty: each is recognised by its content.
    std::string from;
    std::optional<std::uint64_t> expected_ranks;
    /// The caller reads the trace once and needs no summary, so a lone pipe may be read as it comes.
    bool one_pass = false;
    /// Files of one rank, by any of their names, and the rank that each is to have.
    std::vector<std::pair<std::string, trace::Rank>> assigned_ranks;
    /// Say which ranks are missing.
    bool notes_gaps = true;
    /// If native logs state a job with ranks that are missing, that is a loss and not only a note.
    bool needs_all_ranks = false;
};

/// Surveys files of any readable formats, and presents them as one trace.
[[nodiscard]] MUSTER_API trace::Trace open_trace(const Context& context, std::span<const Input> inputs,
                                                 const TraceOpenOptions& options = {});

/// Writes all of `trace`.
MUSTER_API void write_trace(const trace::Trace& trace, const Destination& destination);

}  // namespace muster::formats
