#pragma once

// Round trips that compare a rank's clock with that of rank 0. They block, since a poll would blur the readings. The
// recorder has them too, and links no library.

#include <muster/trace/clocks/shift.hpp>

#include <mpi.h>

#include <numeric>

namespace muster::mpi {

constexpr int clock_trips = 16;

/// On rank 0.
inline void answer_trips(MPI_Comm communicator, int rank, int tag, const std::function<trace::Time()>& clock) {
    for (int trip = 0; trip < clock_trips; ++trip) {
        MPI_Recv(nullptr, 0, MPI_BYTE, rank, tag, communicator, MPI_STATUS_IGNORE);
        const trace::Time reading = clock();
        MPI_Send(&reading, 1, MPI_INT64_T, rank, tag, communicator);
    }
}

/// The offset by the quickest trip. It is 0 if no trip shows that the clocks differ.
inline trace::ClockPoint make_trips(MPI_Comm communicator, int tag, const std::function<trace::Time()>& clock) {
    trace::ClockPoint best{};
    trace::Time quickest = trace::latest_time;
    bool clocks_differ = false;
    for (int trip = 0; trip < clock_trips; ++trip) {
        trace::Time reference = 0;
        const trace::Time sent = clock();
        MPI_Send(nullptr, 0, MPI_BYTE, 0, tag, communicator);
        MPI_Recv(&reference, 1, MPI_INT64_T, 0, tag, communicator, MPI_STATUS_IGNORE);
        const trace::Time back = clock();
        clocks_differ = clocks_differ || reference < sent || reference > back;
        if (back >= sent && back - sent < quickest) {
            quickest = back - sent;
            best = {.at = std::midpoint(sent, back), .offset = reference - std::midpoint(sent, back)};
        }
    }
    return {.at = best.at, .offset = clocks_differ ? best.offset : 0};
}

}  // namespace muster::mpi
