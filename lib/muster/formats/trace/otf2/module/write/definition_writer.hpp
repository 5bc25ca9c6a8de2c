#pragma once

#include <muster/formats/trace/otf2/module/write/draft.hpp>

namespace muster::formats::otf2 {

/// Writes the global definitions, once the tracks know their counts. Sets the size of the chunks of definitions.
void write_globals(Draft& draft, const Roster& roster, OTF2_Archive* archive);

}  // namespace muster::formats::otf2
