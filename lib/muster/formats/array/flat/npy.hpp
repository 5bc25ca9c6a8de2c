#pragma once

// NumPy's format for one array, versions 1 to 3.

#include <muster/array/sink.hpp>
#include <muster/base/io/output_file.hpp>
#include <muster/formats/array/placing/piece.hpp>

namespace muster::formats::npy {

[[nodiscard]] bool recognise(ByteView head);

extern const PieceFormat pieces;

[[nodiscard]] std::unique_ptr<array::Sink> create(const Context& context, OutputFile& output);

}  // namespace muster::formats::npy
