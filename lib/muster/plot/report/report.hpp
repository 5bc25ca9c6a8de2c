#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/trace/query/search.hpp>

namespace muster::plot {

struct ReportOptions {
    trace::Filter filter;
    /// As for `stats --by step`.
    std::vector<std::string> step_names;
    /// The words that name the inputs in a command.
    std::vector<std::string> inputs;
    /// It is read last, so that it may grow with the notes that come meanwhile.
    std::shared_ptr<const std::vector<std::string>> notes;
};

/// One page of HTML that needs nothing else. `trace` has a summary.
MUSTER_INTERNAL void write_report(const trace::Trace& trace, const ReportOptions& options, OutputFile& output);

}  // namespace muster::plot
