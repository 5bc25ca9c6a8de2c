#pragma once

#include <muster/formats/array/format.hpp>

namespace muster::formats::mitgcm {

/// By the .meta file.
[[nodiscard]] bool recognise(ByteView head);
/// NAME.meta, if `path` is a NAME that stands in the place of NAME.data. Otherwise empty.
[[nodiscard]] std::string meta_of_bare_data(std::string_view path, bool is_folder);
OpenArraySet open;

extern const ArrayFormat format;

}  // namespace muster::formats::mitgcm
