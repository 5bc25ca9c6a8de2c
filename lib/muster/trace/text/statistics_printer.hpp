#pragma once

// What `stats` prints.

#include <muster/base/table/text_table.hpp>
#include <muster/trace/analysis/sites.hpp>
#include <muster/trace/analysis/statistics.hpp>

namespace muster::trace {

enum class Grouping : std::uint8_t { name, rank, pair, site };

/// For any grouping but by site. Names come by falling exclusive time.
MUSTER_INTERNAL void print_statistics(Measurement& found, const Definitions& definitions, Grouping grouping,
                                      OutputFile& output, const TableOptions& options);
MUSTER_INTERNAL void print_sites(const std::vector<SiteStatistics>& sites, const Definitions& definitions,
                                 OutputFile& output, const TableOptions& options);
/// The totals and those three groupings, as one document; and `sites`, if there are any to give.
MUSTER_INTERNAL void print_statistics_json(Measurement& found, const std::optional<std::vector<SiteStatistics>>& sites,
                                           const Definitions& definitions, OutputFile& output);

/// Tells of unmatched and backward messages, and of states that lack an end.
MUSTER_INTERNAL void note_oddities(const Context& context, const Statistics& statistics);

}  // namespace muster::trace
