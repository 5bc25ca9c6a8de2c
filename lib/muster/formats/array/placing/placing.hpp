#pragma once

#include <muster/array/model.hpp>
#include <muster/formats/array_formats.hpp>

#include <optional>

namespace muster::formats {

/// From "4,4,2", "4x4x2", "(4, 4, 2)" or "4 4 2"; "scalar" and "()" have no axes. `what` names the option or cell.
[[nodiscard]] MUSTER_INTERNAL array::Coords parse_coords(std::string_view text, std::string_view what,
                                                         std::int64_t least = 0);
/// From "C" or "F".
[[nodiscard]] MUSTER_INTERNAL array::Order parse_order(std::string_view text, std::string_view what);
/// From "time:>f8:scalar,rho:>f8".
[[nodiscard]] MUSTER_INTERNAL std::vector<Record> parse_records(std::string_view text);

}  // namespace muster::formats
