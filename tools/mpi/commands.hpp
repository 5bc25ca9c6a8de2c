#pragma once

#include <cli/command.hpp>

#include <muster/mpi/staging/stage.hpp>

namespace muster::cli {

extern const Command mpi_trace_merge;
extern const Command mpi_array_merge;
extern const Command mpi_array_reduce;
extern const Command mpi_array_stage;

/// This process as a reader. The first call is collective over the whole job.
[[nodiscard]] const mpi::Staging& job_staging();

}  // namespace muster::cli
