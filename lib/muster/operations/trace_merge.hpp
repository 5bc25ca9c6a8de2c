#pragma once

#include <muster/formats/trace_files.hpp>
#include <muster/operations/output.hpp>

namespace muster::operations {

struct TraceMerge {
    /// As on the command line.
    std::vector<std::string> inputs;
    formats::TraceOpenOptions options;
    /// Each as `trace::parse_ranks` takes it. Empty: all.
    std::vector<std::string> ranks;
};

/// On this process alone.
MUSTER_INTERNAL void merge_traces(const Context& context, const TraceMerge& merge, const Output& output);

}  // namespace muster::operations
