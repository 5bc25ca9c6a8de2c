#pragma once

#include <muster/array/query/condition.hpp>
#include <muster/array/text/text_sink.hpp>

namespace muster::array {

/// What `muster array find` prints: a row for each cell that `search` finds. Returns whether there is any.
[[nodiscard]] MUSTER_INTERNAL bool print_matches(const Dataset& dataset, const Selection& selection,
                                                 const Condition& condition, std::uint64_t count, OutputFile& output,
                                                 const TableOptions& options, TextOptions text);

}  // namespace muster::array
