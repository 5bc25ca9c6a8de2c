#pragma once

#include <muster/base/io/input_file.hpp>
#include <muster/base/io/output_file.hpp>
#include <muster/trace/event.hpp>

namespace muster::trace::native {

/// Copies a finished file, raw or ordered, with `offset` added to every frame's base and `corrections` to its
/// definitions. Every byte is verified, and no block is decoded.
void rebase(const Context& context, const InputPointer& input, Time offset, std::span<const Correction> corrections,
            OutputFile& output);

}  // namespace muster::trace::native
