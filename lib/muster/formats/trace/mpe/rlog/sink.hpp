#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/stream.hpp>

namespace muster::formats::rlog {

/// Writes a little-endian RLOG with well-ordered levels. The arguments must outlive the sink.
[[nodiscard]] std::unique_ptr<trace::Sink> create_sink(const Context& context, const trace::Definitions& definitions,
                                                       OutputFile& output);

}  // namespace muster::formats::rlog
