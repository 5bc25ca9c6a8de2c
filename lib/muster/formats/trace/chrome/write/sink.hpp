#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/stream.hpp>

namespace muster::formats::chrome {

/// Gzipped if the output's name ends in ".gz".
[[nodiscard]] std::unique_ptr<trace::Sink> create_sink(const Context& context, const trace::Definitions& definitions,
                                                       OutputFile& output);

}  // namespace muster::formats::chrome
