#pragma once

// Merging and extracting: the same thing, with more or less selected.

#include <muster/array/copy/schedule.hpp>

namespace muster::array {

/// `copy` by several processes, each with a sink of its own. A null schedule stands for one process.
MUSTER_INTERNAL void copy_shared(const Delivery& delivery, Sink& sink, Schedule* schedule);

/// Writes one source again as what it is: the same rank, the same chunks, and no word on the cells that it lacks.
/// The sink is a native one, and `request` at most asks for rounding.
MUSTER_INTERNAL void copy_as_is(const Dataset& dataset, Sink& sink, const Request& request = {});

}  // namespace muster::array
