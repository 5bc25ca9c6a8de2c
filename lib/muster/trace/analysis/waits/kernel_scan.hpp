#pragma once

#include <muster/trace/analysis/name_kinds.hpp>
#include <muster/trace/analysis/waits/collectives.hpp>

namespace muster::trace::waits {

/// Gives each rank's GPU a line, and passes on its NCCL and RCCL kernels as collectives.
void scan_kernels(const Trace& trace, const GpuNames& names, History& history, Collectives& collectives);

}  // namespace muster::trace::waits
