#pragma once

// What `waits` prints. The sheets refer to the analysis, and have no rows if that has no answer.

#include <muster/trace/analysis/waits/analysis.hpp>
#include <muster/trace/text/sheet.hpp>

namespace muster::trace {

enum class WaitGrouping : std::uint8_t { cause, rank, name, site, path, wait };

[[nodiscard]] MUSTER_INTERNAL WaitGrouping parse_wait_grouping(std::string_view text);
[[nodiscard]] MUSTER_INTERNAL Sheet waits_sheet(waits::Analysis& analysis, WaitGrouping grouping);
/// With the sheets of ranks, causes and the critical path, and that of `grouping`.
MUSTER_INTERNAL void print_waits_json(waits::Analysis& analysis, WaitGrouping grouping, OutputFile& output);

}  // namespace muster::trace
