#pragma once

// Elements and nothing else.

#include <muster/formats/array/format.hpp>

namespace muster::formats::raw {

extern const PieceFormat pieces;

[[nodiscard]] std::unique_ptr<array::Sink> create(const Context& context, OutputFile& output);

extern const ArrayFormat format;

}  // namespace muster::formats::raw
