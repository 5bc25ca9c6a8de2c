#pragma once

#include <muster/base.hpp>

#include <string>
#include <string_view>

namespace muster {

/// The columns that UTF-8 text takes on a terminal.
[[nodiscard]] MUSTER_INTERNAL int width_of(std::string_view text);
/// Text from a file as one printable line of at most `most` columns. What is cut from its middle becomes "...".
[[nodiscard]] MUSTER_INTERNAL std::string fitted(std::string_view text, int most);

}  // namespace muster
