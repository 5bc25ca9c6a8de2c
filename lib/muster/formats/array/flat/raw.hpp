#pragma once

// Elements and nothing else.

#include <muster/array/sink.hpp>
#include <muster/base/io/output_file.hpp>
#include <muster/formats/array/placing/piece.hpp>

namespace muster::formats::raw {

extern const PieceFormat pieces;

[[nodiscard]] std::unique_ptr<array::Sink> create(const Context& context, OutputFile& output);

}  // namespace muster::formats::raw
