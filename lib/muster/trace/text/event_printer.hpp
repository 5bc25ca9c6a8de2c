#pragma once

#include <muster/base/table/text_table.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/stream.hpp>

namespace muster::trace {

struct PrintOptions {
    TableOptions table;
    /// Times are printed as they lie after this one.
    Time origin = 0;
    /// Each slice's events are printed as it holds them, and it need not be grouped.
    bool as_stored = false;
};

/// With those that are printed only on request.
[[nodiscard]] std::vector<std::string> all_event_columns();

/// Prints a row for each event. `definitions` and `output` must outlive the sink; the caller commits the output.
/// The definitions may grow between slices, if those are prepared one at a time.
[[nodiscard]] MUSTER_INTERNAL std::unique_ptr<Sink> create_event_printer(const Definitions& definitions,
                                                                         OutputFile& output,
                                                                         const PrintOptions& options);

}  // namespace muster::trace
