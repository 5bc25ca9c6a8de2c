#pragma once

// What a job can do with its logs before MPI_Finalize. Every rank of the communicator makes each call.

#include <muster/trace/log_writer.hpp>

#include <mpi.h>

namespace muster::mpi {

/// Records in each log how far its rank's clock is from that of rank 0, by the quickest of some round trips. It is
/// wrong by at most half that trip, and is 0 if no trip shows that the clocks differ. Call it near the start and the
/// end of the run, so that drift is corrected too. Rank 0 serves one rank at a time.
MUSTER_API void measure_clock(MPI_Comm communicator, trace::LogWriter& log,
                              const std::function<trace::Time()>& clock = trace::now);

/// Closes every rank's log, and merges them up a tree into one trace that rank 0 writes, in the format that the
/// extension of `path` names. If any rank fails, all throw its error, and no file is left.
MUSTER_API void merge_logs(MPI_Comm communicator, trace::LogWriter& log, const std::string& path,
                           Overwrite overwrite = Overwrite::no, const Context& context = {.threads = 1});

}  // namespace muster::mpi
