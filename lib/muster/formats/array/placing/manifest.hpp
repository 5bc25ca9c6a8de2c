#pragma once

#include <muster/base/io/input_list.hpp>
#include <muster/formats/array/placing/piece.hpp>

namespace muster::formats {

/// A piece for each row of `placing.manifest`, without its format. A file that has several rows is opened once.
/// Relative names count from the manifest's folder, or from the current one if none is found there.
[[nodiscard]] std::vector<Piece> read_manifest(const Placing& placing, const std::string& output);

}  // namespace muster::formats
