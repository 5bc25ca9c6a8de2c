#pragma once

// What `muster array ls` prints.

#include <muster/array/query/summary.hpp>
#include <muster/base/table/text_table.hpp>

namespace muster::array {

/// A row for each variable, and one named "/" for the file's attributes if it has any.
MUSTER_INTERNAL void print_variables(const Dataset& dataset, const Selection& selection, OutputFile& output,
                                     const TableOptions& options, Ranges ranges);
/// A row for each chunk that has selected cells. It reads no values.
MUSTER_INTERNAL void print_chunks(const Dataset& dataset, const Selection& selection, OutputFile& output,
                                  const TableOptions& options);
/// One JSON document; `with_boxes` adds each variable's chunks to it.
MUSTER_INTERNAL void print_json(const Dataset& dataset, const Selection& selection, OutputFile& output, bool with_boxes,
                                Ranges ranges);

}  // namespace muster::array
