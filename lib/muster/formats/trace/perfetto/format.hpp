#pragma once

#include <muster/formats/trace/format.hpp>

namespace muster::formats::perfetto {

extern const TraceFormat format;

}  // namespace muster::formats::perfetto
