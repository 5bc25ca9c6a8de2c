#pragma once

#include <muster/formats/array/format.hpp>

namespace muster::formats::mitgcm {

/// By the .meta file.
[[nodiscard]] bool recognise(ByteView head);
OpenArraySet open;

extern const ArrayFormat format;

}  // namespace muster::formats::mitgcm
