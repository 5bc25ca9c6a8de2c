#pragma once

// NumPy's format for one array, versions 1 to 3.

#include <muster/formats/array/format.hpp>

namespace muster::formats::npy {

[[nodiscard]] bool recognise(ByteView head);

extern const PieceFormat pieces;

[[nodiscard]] std::unique_ptr<array::Sink> create(const Context& context, OutputFile& output);

extern const ArrayFormat format;

}  // namespace muster::formats::npy
