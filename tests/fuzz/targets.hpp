#pragma once

// Each returns, whatever the input, and lets no exception out.

#include "case.hpp"

namespace muster::fuzz {

/// Opens the case's files, and does with them what the commands do.
void read_arrays(Case& input);
void read_traces(Case& input);
/// The same, and also from a pipe and as a running job's.
void read_native_arrays(Case& input);
void read_native_traces(Case& input);

/// What muster checks before it lets ADIOS2 or libotf2 in.
void inspect_bp(Case& input);
void inspect_otf2(Case& input);

/// Gives each option's value to every parser of typed text.
void parse_typed_text(const Case& input);

}  // namespace muster::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
