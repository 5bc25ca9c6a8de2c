#pragma once

#include <muster/base/table/text_table.hpp>
#include <muster/trace/merge/parts.hpp>

namespace muster::trace {

/// What a trace with a summary holds, as rows of `item`, `name` and `value`.
MUSTER_INTERNAL void print_listing(const Trace& trace, OutputFile& output, const TableOptions& options);
/// The same and more, as one JSON document.
MUSTER_INTERNAL void print_listing_json(const Trace& trace, OutputFile& output);

}  // namespace muster::trace
