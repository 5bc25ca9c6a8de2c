#pragma once

#include <muster/formats/array_formats.hpp>

namespace muster::formats::mitgcm {

/// By the .meta file.
[[nodiscard]] bool recognise(ByteView head);
OpenArraySet open;

}  // namespace muster::formats::mitgcm
