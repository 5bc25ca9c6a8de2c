#pragma once

// CDF-1, CDF-2 and CDF-5. They are read here and not by libnetcdf, which is serial, and takes the end that a truncated
// file has lost for zeros.

#include <muster/formats/array/gridded/inventory.hpp>

namespace muster::formats::netcdf {

[[nodiscard]] bool is_classic(ByteView head);
/// Throws if the file is shorter than its header says, unless its whole records can be salvaged. Data of up to
/// `most_kept` bytes is read now and kept, which saves opening the file for each variable and step.
[[nodiscard]] Inventory read_classic(const Context& context, const InputPointer& file, std::uint64_t most_kept);

}  // namespace muster::formats::netcdf
