#pragma once

#include <muster/trace/analysis/waits/analysis.hpp>

namespace muster::trace {

/// Whole sentences, the most telling first.
[[nodiscard]] MUSTER_INTERNAL std::vector<std::string> findings_of(const waits::Analysis& analysis);

/// As "41%", "2.5%" or "<0.1%".
[[nodiscard]] std::string percentage(double share);
/// With three digits and a unit, as "12.5 ms".
[[nodiscard]] std::string rough_time(Total nanoseconds);
/// Short enough for a sentence, and on one line.
[[nodiscard]] MUSTER_INTERNAL std::string brief(std::string_view name);

}  // namespace muster::trace
