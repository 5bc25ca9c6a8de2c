#pragma once

#include <muster/formats/array/format.hpp>

namespace muster::formats::adios {

constexpr Module helper_program{.file = "read-adios", .package = "ADIOS2 (libadios2 from conda-forge)"};

[[nodiscard]] bool recognise(ByteView head);
OpenArraySet open;

extern const ArrayFormat format;

}  // namespace muster::formats::adios
