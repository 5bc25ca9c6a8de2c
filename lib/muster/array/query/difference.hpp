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

/// How far apart the cells of two arrays are.
struct CellErrors {
    /// Those that differ by more than the tolerance.
    std::int64_t differing = 0;
    /// Infinite if a cell differs by no number: one side has a NaN, an infinity or no value there.
    long double largest = 0;
    /// The cells that have a finite number on both sides, and the sum of their squared errors.
    std::int64_t numbers = 0;
    long double squares = 0;

    void include(const CellErrors& other) {
        differing += other.differing;
        largest = std::max(largest, other.largest);
        numbers += other.numbers;
        squares += other.squares;
    }
};

struct StepErrors {
    std::string_view name;
    /// The first side's. So is the date, which may be empty.
    Step step = no_step;
    std::string date;
    CellErrors errors;
};

struct Side {
    const Dataset& dataset;
    /// One array with no name or steps of its own, as a .npy file is. It stands for what `extract` would write there.
    bool is_bare = false;
};

/// Compares what `request` selects on each side. Without a tolerance, types and bits must be equal.
/// With `each_step`, that hears of the cells, variable by variable, and the result has only the other differences.
[[nodiscard]] MUSTER_INTERNAL std::vector<Difference> differences(
    const Side& first, const Side& second, const Request& request, std::optional<Tolerance> tolerance,
    const std::function<void(const StepErrors&)>& each_step = {});

MUSTER_INTERNAL void print_differences(std::span<const Difference> differences, OutputFile& output,
                                       const TableOptions& options);

}  // namespace muster::array
