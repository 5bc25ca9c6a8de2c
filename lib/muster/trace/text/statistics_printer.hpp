#pragma once

// What `stats` prints.

#include <muster/base/table/text_table.hpp>
#include <muster/trace/analysis/statistics.hpp>

namespace muster::trace {

enum class Grouping : std::uint8_t { name, rank, pair };

/// Names come by falling exclusive time.
MUSTER_INTERNAL void print_statistics(Measurement& found, const Definitions& definitions, Grouping grouping,
                                      OutputFile& output, const TableOptions& options);
/// The totals and all three groupings, as one document.
MUSTER_INTERNAL void print_statistics_json(Measurement& found, const Definitions& definitions, OutputFile& output);

/// Tells of unmatched and backward messages, and of states that lack an end.
MUSTER_INTERNAL void note_oddities(const Context& context, const Statistics& statistics);

}  // namespace muster::trace
