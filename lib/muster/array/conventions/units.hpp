#pragma once

#include <muster/base.hpp>

namespace muster::array {

/// Whether two spellings, such as "m/s" and "m s-1", are of one unit. UDUNITS tells, if its module is installed.
[[nodiscard]] bool are_same_units(std::string_view a, std::string_view b);

enum class UnitsVerdict : std::uint8_t { same, different, unknown };

/// The module's one function.
using CompareUnits = UnitsVerdict(const char* a, const char* b);

}  // namespace muster::array
