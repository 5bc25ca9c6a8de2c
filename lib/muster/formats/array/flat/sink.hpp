#pragma once

#include <muster/array/copy/output_field.hpp>
#include <muster/base/io/output_file.hpp>

namespace muster::formats {

/// What comes before the elements of an array of this type and shape.
using FlatHeader = Bytes (*)(const Context& context, const array::ElementType& type, const array::Coords& shape);

/// Writes one variable as one little-endian array in C order. Its steps are a leading axis unless one was named, an
/// index drops its axis, and a local variable's blocks follow one another along their first.
[[nodiscard]] std::unique_ptr<array::Sink> create_flat(OutputFile& output, FlatHeader header);

}  // namespace muster::formats
