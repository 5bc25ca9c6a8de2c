#pragma once

// What `stats` says of names, ranks and pairs, which one pass finds together.

#include <muster/trace/analysis/stats/statistics.hpp>
#include <muster/trace/text/sheet.hpp>

namespace muster::trace {

using MeasurementPointer = std::shared_ptr<Measurement>;

/// By falling exclusive time.
[[nodiscard]] Sheet names_sheet(const MeasurementPointer& found, const Definitions& definitions);
[[nodiscard]] Sheet ranks_sheet(const MeasurementPointer& found);
[[nodiscard]] Sheet pairs_sheet(const MeasurementPointer& found);
void add_totals(Document& document, const Measurement& found);

/// Of unmatched and backward messages, and of states that lack an end.
[[nodiscard]] std::vector<std::string> oddities_in(const Statistics& statistics);

}  // namespace muster::trace
