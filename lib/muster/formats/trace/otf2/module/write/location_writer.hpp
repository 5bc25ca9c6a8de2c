#pragma once

#include <muster/formats/trace/otf2/module/write/draft.hpp>

namespace muster::formats::otf2 {

/// Writes all records of one location. Several may be written at once.
void write_location(const Draft& draft, const Roster& roster, trace::Location location, const Track& track,
                    OTF2_EvtWriter* writer);

}  // namespace muster::formats::otf2
