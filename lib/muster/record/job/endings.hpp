#pragma once

#include <muster/trace/journal/layout.hpp>

namespace muster::record {

/// From now on, notes in `ending` if the rank crashes or calls `exit`. Either then takes its course.
void watch_endings(trace::journal::Ending& ending, trace::Time epoch);
void stop_watching_endings();

}  // namespace muster::record
