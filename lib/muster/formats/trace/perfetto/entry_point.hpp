#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/stream.hpp>

namespace muster::formats::perfetto {

/// The caller owns the result.
using CreateSink = trace::Sink*(const Context& context, const trace::Definitions& definitions, OutputFile& output);

extern "C" MUSTER_INTERNAL CreateSink muster_create_perfetto_sink;

}  // namespace muster::formats::perfetto
