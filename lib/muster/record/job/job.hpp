#pragma once

#include <muster/record/rank/sites.hpp>

namespace muster::record {

/// Makes the program's call of MPI_Init or MPI_Init_thread, and starts to record until MPI_Finalize.
int initialise(const char* name, Caller caller, const std::function<int()>& real);

}  // namespace muster::record
