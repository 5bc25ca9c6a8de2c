#pragma once

#include <muster/array/sink.hpp>
#include <muster/base/output_file.hpp>

namespace muster::array {

/// Writes a .mar file to `output`, which the caller commits afterwards.
[[nodiscard]] std::unique_ptr<Sink> create_native(const Context& context, OutputFile& output);

}  // namespace muster::array
