#pragma once

#include <muster/trace/clocks/sync/fit.hpp>

namespace muster::trace::sync {

/// Places the ranks of a GPU profile by the ends of NCCL's kernels, which all members of a true collective reach at
/// nearly one moment. Does nothing if the trace has none.
void align_kernel_ends(const Trace& trace, Fit& fit);

}  // namespace muster::trace::sync
