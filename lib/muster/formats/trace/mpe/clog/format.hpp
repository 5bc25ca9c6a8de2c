#pragma once

#include <muster/formats/trace/format.hpp>

namespace muster::formats::clog {

extern const TraceFormat format;

}  // namespace muster::formats::clog
