#pragma once

// What an output can do to text on its way to the file.

#include <muster/base/io/output_file.hpp>

namespace muster {

[[nodiscard]] MUSTER_INTERNAL OutputFile::Encoding gzip_encoding();
/// Makes one array of JSON Lines.
[[nodiscard]] MUSTER_INTERNAL OutputFile::Encoding json_array_encoding();

}  // namespace muster
