#pragma once

#include <muster/array/source.hpp>
#include <muster/base/io/input_file.hpp>

namespace muster::array {

/// Opens a .mar file by its index; a pipe is spooled first. When salvaging, it reads every frame instead;
/// `keeps_parts` is as for `salvage`.
[[nodiscard]] std::unique_ptr<Source> open_native(const Context& context, const InputPointer& file,
                                                  bool keeps_parts = false);

}  // namespace muster::array
