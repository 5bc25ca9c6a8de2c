#pragma once

#include <muster/base/io/input_file.hpp>

namespace muster::trace::native {

/// Throws at the first place where a trace file fails a checksum or breaks a rule, or where its checkpoints, catalogue
/// or index say anything but what its blocks do.
void verify(const Context& context, const InputPointer& input);

}  // namespace muster::trace::native
