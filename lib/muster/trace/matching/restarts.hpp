#pragma once

#include <muster/trace/stream.hpp>

namespace muster::trace {

/// A restarted job numbers its messages and collectives from 0 again. This moves each later run's numbers up by a
/// multiple of 10^12, so that an end which a killed job left alone finds no partner in the next. `stream` must be the
/// whole trace.
[[nodiscard]] MUSTER_INTERNAL StreamPointer separate_runs(const Context& context, StreamPointer stream);

}  // namespace muster::trace
