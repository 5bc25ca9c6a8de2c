#pragma once

#include <muster/formats/trace/format.hpp>

namespace muster::formats::chrome {

extern const TraceFormat format;

}  // namespace muster::formats::chrome
