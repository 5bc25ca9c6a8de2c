#pragma once

// The attributes by which muster keeps what only Zarr has, or what Zarr alone lacks. See muster-zarr(7).

#include <string_view>

namespace muster::formats::zarr {

// These are in a store, and not shown.

/// Lists, as "NAME:TYPE", the attributes whose types JSON alone does not give.
constexpr std::string_view types_mark = "muster_types";
/// On an array: which of its files muster wrote, as `WrittenFiles` spells it.
constexpr std::string_view written_mark = "muster_written";

// These are texts of JSON that the reader adds. They travel through other formats, and the sink turns them back.

/// Followed by an attribute's name: its exact value. Empty if the attribute is itself that text.
constexpr std::string_view json_mark = "muster_json_";
/// An object of the attributes whose names would mean something else to muster.
constexpr std::string_view others_mark = "muster_zarr_attributes";
/// An array's `fill_value`, if it is not what the sink would choose.
constexpr std::string_view fill_mark = "muster_zarr_fill_value";
/// An array's `dimension_names` without the step axis, if they are not what the sink would choose.
constexpr std::string_view axes_mark = "muster_zarr_dimension_names";

}  // namespace muster::formats::zarr
