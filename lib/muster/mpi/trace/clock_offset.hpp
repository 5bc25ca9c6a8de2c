#pragma once

#include <muster/trace/clocks/shift.hpp>

#include <mpi.h>

namespace muster::mpi {

/// What `measure_clock` measures, for the caller to keep. Nothing on rank 0.
[[nodiscard]] MUSTER_API std::optional<trace::ClockPoint> clock_offset(MPI_Comm communicator,
                                                                       const std::function<trace::Time()>& clock);

}  // namespace muster::mpi
