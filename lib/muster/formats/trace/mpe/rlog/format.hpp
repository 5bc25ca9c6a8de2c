#pragma once

#include <muster/formats/trace/format.hpp>

namespace muster::formats::rlog {

extern const TraceFormat format;
extern const TraceFormat per_rank_format;

}  // namespace muster::formats::rlog
