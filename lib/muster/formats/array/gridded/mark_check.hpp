#pragma once

// Other programs copy attributes whatever they do to an array, so marks are checked before they are believed.

#include <muster/array/model.hpp>

#include <functional>
#include <optional>

namespace muster::formats::marks {

/// An array as its file has it.
struct MarkedArray {
    /// What netCDF says of a dimension.
    enum class FirstAxis : std::uint8_t { unknown, fixed, unlimited, records };

    std::string_view path;
    std::vector<array::Attribute>* attributes = nullptr;
    /// Empty, or one for each axis.
    std::span<const std::string> axes;
    std::span<const std::int64_t> shape;
    FirstAxis first_axis = FirstAxis::unknown;
};

struct Findings {
    /// For each kind of mark that was dropped, a clause that says so.
    std::vector<std::string> omissions;
    /// Last first: the arrays that are no variables, since they only number the steps or name a quantization.
    std::vector<std::size_t> made_by_sink;
    bool has_stale_steps = false;
    /// The file has less than the whole, and its marks no longer say which part.
    bool is_stray_piece = false;
};

/// The values of the list with this position, if they are of the type int64.
using ReadList = std::function<std::optional<array::Coords>(std::size_t array)>;

/// Fits the marks of steps, boxes and ranks to the arrays as they are now, and drops those that no longer hold.
[[nodiscard]] Findings check_marks(std::vector<array::Attribute>& of_file, std::span<const MarkedArray> arrays,
                                   const ReadList& read_list);

/// The mark `dimensions` for axes of these names.
[[nodiscard]] array::Attribute dimensions_attribute(std::span<const std::string> names);

}  // namespace muster::formats::marks
