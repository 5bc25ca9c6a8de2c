#pragma once

#include <muster/formats/array_formats.hpp>

namespace muster::formats::adios {

constexpr Module reader{.file = "read-adios", .package = "ADIOS2 (libadios2 from conda-forge)"};

[[nodiscard]] bool recognise(ByteView head);
OpenArraySet open;

}  // namespace muster::formats::adios
