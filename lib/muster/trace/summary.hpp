#pragma once

#include <muster/trace/slice.hpp>

#include <vector>

namespace muster::trace {

/// Throws if a time overflows.
[[nodiscard]] MUSTER_INTERNAL Summary shifted_summary(Summary summary, Time offset);

/// Of a grouped slice.
[[nodiscard]] MUSTER_INTERNAL Summary summarise(const Slice& slice);

}  // namespace muster::trace
