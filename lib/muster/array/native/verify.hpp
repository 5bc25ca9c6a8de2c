#pragma once

#include <muster/array/source.hpp>
#include <muster/base/io/input_file.hpp>

namespace muster::array {

/// Throws at the first place where a .mar file fails a checksum or breaks a rule, or where its index says anything but
/// what its frames do.
void verify_native(const Context& context, const InputPointer& file);

/// Reads every cell of a source of any format, and throws if it cannot, or if a stored range is not that of its cells.
void verify_cells(const Context& context, const Source& source);

}  // namespace muster::array
