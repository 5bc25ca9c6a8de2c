#pragma once

#include <muster/formats/trace/format.hpp>

namespace muster::formats::otf2 {

extern const TraceFormat format;

}  // namespace muster::formats::otf2
