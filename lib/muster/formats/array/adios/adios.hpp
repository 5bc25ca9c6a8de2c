#pragma once

#include <muster/formats/array_formats.hpp>

namespace muster::formats::bp {

constexpr Module reader{.file = "read-bp", .package = "ADIOS2 (libadios2 from conda-forge)"};

[[nodiscard]] bool recognise(ByteView head);
OpenArraySet open;

}  // namespace muster::formats::bp
