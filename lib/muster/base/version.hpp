#pragma once

#include <muster/base/export.hpp>

#include <string_view>

namespace muster {

/// The release of the library that is loaded, as "MAJOR.MINOR.PATCH".
[[nodiscard]] MUSTER_API std::string_view version();

}  // namespace muster
