#pragma once

#include <muster/mpi/shared_output.hpp>
#include <muster/mpi/trace/shared_trace.hpp>

namespace muster::mpi {

/// Collective. In rounds, the processes cut the next stretch of the total order into slices, send each other their
/// events of them, and each compresses its slices and writes them to the one native file. No location may lie with two.
void merge_by_slices(Group& group, const SharedTrace& trace, SharedOutput& output);

}  // namespace muster::mpi
