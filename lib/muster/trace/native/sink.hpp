#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/stream.hpp>

namespace muster::trace::native {

/// Writes an ordered trace. `output` must outlive the sink; the caller commits it.
[[nodiscard]] MUSTER_INTERNAL std::unique_ptr<Sink> create_sink(const Context& context, const Definitions& definitions,
                                                                OutputFile& output);

}  // namespace muster::trace::native
