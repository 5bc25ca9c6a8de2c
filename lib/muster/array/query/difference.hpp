#pragma once

#include <muster/array/select/selection.hpp>
#include <muster/base/table/text_table.hpp>

namespace muster::array {

/// Numbers agree if |a - b| <= absolute + relative * |b|, or if both are NaN.
struct Tolerance {
    double absolute = 0;
    double relative = 0;
};

struct Difference {
    std::string name;
    /// "variable", "type", "units", "calendar", "steps", "times" or "shape"; or, of the cells that differ, "first" or
    /// "largest".
    std::string_view what;
    Step step = no_step;
    /// In the first side's array.
    Coords index;
    /// Empty where a side has nothing.
    std::string first;
    std::string second;
    /// How many cells of the variable differ.
    std::int64_t cells = 0;
};

struct Side {
    const Dataset& dataset;
    /// One array with no name or steps of its own, as a .npy file is. It stands for what `extract` would write there.
    bool is_bare = false;
};

/// Compares what `request` selects on each side. Without a tolerance, types and bits must be equal.
[[nodiscard]] MUSTER_INTERNAL std::vector<Difference> differences(const Side& first, const Side& second,
                                                                  const Request& request,
                                                                  std::optional<Tolerance> tolerance);

MUSTER_INTERNAL void print_differences(std::span<const Difference> differences, OutputFile& output,
                                       const TableOptions& options);

}  // namespace muster::array
