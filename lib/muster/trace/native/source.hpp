#pragma once

#include <muster/base/io/input_file.hpp>
#include <muster/trace/source.hpp>

namespace muster::trace::native {

[[nodiscard]] bool recognise(ByteView head);

/// Surveys a trace file. A pipe is spooled, unless `as_it_comes` and it holds an ordered trace.
[[nodiscard]] Part open(const Context& context, const InputPointer& input, bool as_it_comes);

}  // namespace muster::trace::native
