#pragma once

#include <muster/array/variable.hpp>

#include <complex>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

namespace muster::array {

/// As in "<f4". Empty for a long double that is not this machine's.
[[nodiscard]] MUSTER_INTERNAL std::string numpy_code(const ElementType& type);

}  // namespace muster::array
