#pragma once

#include <muster/formats/trace/otf2/module/library.hpp>

namespace muster::formats::otf2 {

/// For every kind of record. Their user data is an `EventBuilder`.
[[nodiscard]] const OTF2_EvtReaderCallbacks* event_callbacks();

}  // namespace muster::formats::otf2
