#pragma once

#include <muster/base/io/input_file.hpp>
#include <muster/trace/source.hpp>

namespace muster::trace::native {

[[nodiscard]] bool recognise(ByteView head);

/// Surveys a trace file. A pipe is spooled, unless `as_it_comes` and it holds an ordered trace.
[[nodiscard]] Part open(const Context& context, const InputPointer& input, bool as_it_comes);
/// Nothing for a file whose catalogue has more than `most_bytes`.
[[nodiscard]] std::optional<Part> open_unless_large(const Context& context, const InputPointer& input, bool as_it_comes,
                                                    std::uint64_t most_bytes);

}  // namespace muster::trace::native
