#pragma once

#include <muster/trace/analysis/waits/collectives.hpp>
#include <muster/trace/analysis/waits/messages.hpp>

namespace muster::trace::waits {

/// Whether it has messages, or calls that are collective by their names.
[[nodiscard]] bool has_communication(const Trace& trace);
/// Any of them may be collective by its attributes, as MPI_Win_fence or MPI_File_write_all is in a recorded log.
[[nodiscard]] bool has_mpi_calls(const Trace& trace);

/// Gives each thread a line, and passes on its messages and collectives. With `stops_if_backward`, it ends soon after
/// the first message that is received before it is sent.
void scan_calls(const Trace& trace, History& history, Messages& messages, Collectives& collectives,
                bool stops_if_backward);

}  // namespace muster::trace::waits
