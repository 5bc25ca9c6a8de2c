#pragma once

#include <muster/base/export.hpp>

#include <string>
#include <string_view>

namespace muster {

/// Of UTF-8.
[[nodiscard]] MUSTER_API int length_of(std::string_view text);
/// Text from a file as one printable line of at most `most` characters. What is cut from its middle becomes "...".
[[nodiscard]] MUSTER_API std::string fitted(std::string_view text, int most);

}  // namespace muster
