#pragma once

#include <muster/record/rank/helper.hpp>

#include <mpi.h>

namespace muster::record {

/// For `--merge`: all ranks offer their closed logs to the helper of rank 0, and wait until that has merged them.
void merge_logs(MPI_Comm all, Helper& helper, const std::string& own_log);

}  // namespace muster::record
