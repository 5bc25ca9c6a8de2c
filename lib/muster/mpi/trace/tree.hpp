#pragma once

#include <muster/mpi/group.hpp>
#include <muster/mpi/trace/shared_trace.hpp>
#include <muster/trace/stream.hpp>

namespace muster::mpi {

/// Collective. Each process merges its own events with those of up to `fan_in` children, and passes them to its parent.
/// The root's go to the sink that `make_sink` gives there.
void merge_up_tree(Group& group, const SharedTrace& trace, unsigned fan_in,
                   const std::function<std::unique_ptr<trace::Sink>()>& make_sink);

}  // namespace muster::mpi
