#pragma once

#include <muster/formats/trace/format.hpp>

namespace muster::formats::alog {

extern const TraceFormat format;

}  // namespace muster::formats::alog
