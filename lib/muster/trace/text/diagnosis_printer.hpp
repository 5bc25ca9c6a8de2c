#pragma once

// What `stuck` prints.

#include <muster/base/table/text_table.hpp>
#include <muster/trace/analysis/stuck/diagnosis.hpp>

namespace muster::trace {

/// A row for each rank. Returns the table's style.
MUSTER_INTERNAL TableStyle print_standings(const Diagnosis& diagnosis, const Definitions& definitions,
                                           OutputFile& output, const TableOptions& options);
MUSTER_INTERNAL void print_diagnosis_json(const Diagnosis& diagnosis, const Definitions& definitions,
                                          OutputFile& output);

}  // namespace muster::trace
