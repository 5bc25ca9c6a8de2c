#pragma once

#include <muster/formats/array/format.hpp>

namespace muster::formats::zarr {

/// By a node's zarr.json, .zgroup or .zarray.
[[nodiscard]] bool recognise(ByteView head);
[[nodiscard]] bool is_store(const std::string& path);
OpenArraySet open;
CreateArrayStore create;

extern const ArrayFormat format;

}  // namespace muster::formats::zarr
