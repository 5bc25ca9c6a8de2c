#pragma once

#include <muster/formats/array_formats.hpp>

namespace muster::formats::zarr {

/// By a store's zarr.json.
[[nodiscard]] bool recognise(ByteView head);
[[nodiscard]] bool is_store(const std::string& path);
OpenArraySet open;
CreateArraySink create;

}  // namespace muster::formats::zarr
