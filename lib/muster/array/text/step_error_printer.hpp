#pragma once

#include <muster/array/query/difference.hpp>

namespace muster::array {

/// What `muster array diff --each-step` prints: a row for each variable and step that both sides have. What differs
/// besides cells becomes a note. Returns whether the sides agree.
[[nodiscard]] MUSTER_INTERNAL bool print_step_errors(const Side& first, const Side& second, const Request& request,
                                                     std::optional<Tolerance> tolerance, OutputFile& output,
                                                     const TableOptions& options);

}  // namespace muster::array
