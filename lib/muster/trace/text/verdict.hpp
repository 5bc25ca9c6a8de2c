#pragma once

#include <muster/trace/analysis/stuck/diagnosis.hpp>

namespace muster::trace {

/// The diagnosis in a sentence or a few, on one line.
[[nodiscard]] MUSTER_INTERNAL std::string verdict_of(const Diagnosis& diagnosis, const Definitions& definitions);

}  // namespace muster::trace
