#pragma once

#include <cli/command.hpp>

namespace muster::cli {

extern const Command mpi_trace_merge;
extern const Command mpi_array_merge;

}  // namespace muster::cli
