#pragma once

#include <muster/trace/time.hpp>

#include <string_view>

namespace muster::trace {

/// A time in a cell of a table that has this delimiter. Throws `Malformed`, also for an exponent form that has plainly
/// lost its digits, as "1.7e+09" has.
[[nodiscard]] Time time_cell(std::string_view cell, char delimiter, std::string_view column);

}  // namespace muster::trace
