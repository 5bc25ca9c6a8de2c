#pragma once

#include <muster/formats/trace/format.hpp>

namespace muster::formats::table {

extern const TraceFormat tsv_format;
extern const TraceFormat csv_format;
extern const TraceFormat jsonl_format;

}  // namespace muster::formats::table
