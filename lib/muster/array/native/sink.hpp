#pragma once

#include <muster/array/copy/output_field.hpp>
#include <muster/array/native/frame_outlet.hpp>
#include <muster/base/io/output_file.hpp>

namespace muster::array {

/// Writes a .mar file to `output`, which the caller commits afterwards.
[[nodiscard]] std::unique_ptr<Sink> create_native(const Context& context, OutputFile& output);
[[nodiscard]] MUSTER_INTERNAL std::unique_ptr<Sink> create_native_for(const Context& context,
                                                                      std::unique_ptr<FrameOutlet> outlet);

/// For one `copy` after another, each of later steps. Variables are defined as their datasets have them. The caller
/// finishes `outlet`.
[[nodiscard]] std::unique_ptr<Sink> create_native_by_steps(const Context& context, FrameOutlet& outlet);

}  // namespace muster::array
