#pragma once

#include <muster/array/model.hpp>
#include <muster/formats/array_formats.hpp>

#include <optional>

namespace muster::formats {

/// From "4,4,2", "4x4x2", "(4, 4, 2)" or "4 4 2"; "scalar" and "()" have no axes. `what` names the option or cell.
[[nodiscard]] MUSTER_INTERNAL array::Coords parse_coords(std::string_view text, std::string_view what,
                                                         std::int64_t least = 0);
/// From "z,y,x", or with the separators and brackets of `parse_coords` other than x.
[[nodiscard]] MUSTER_INTERNAL std::vector<std::string> parse_axis_names(std::string_view text, std::string_view what);
/// From "time=90,lat=10", which also fills `names`; or else as `parse_coords`. Lengths are at least 1.
[[nodiscard]] MUSTER_INTERNAL array::Coords parse_lengths(std::string_view text, std::string_view what,
                                                          std::vector<std::string>& names);
/// From "C" or "F".
[[nodiscard]] MUSTER_INTERNAL array::Order parse_order(std::string_view text, std::string_view what);
/// From "time:>f8:scalar,rho:>f8".
[[nodiscard]] MUSTER_INTERNAL std::vector<Record> parse_records(std::string_view text);

}  // namespace muster::formats
