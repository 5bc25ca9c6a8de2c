#pragma once

#include <muster/array/copy/output_field.hpp>
#include <muster/base/table/text_table.hpp>

namespace muster::array {

struct TextOptions {
    bool with_coordinates = false;
    /// Coordinates of time are printed as dates.
    bool with_dates = true;
};

/// Prints a row for each cell that has a value: its step, its indices in the input, and the value. There are columns
/// for the variable and the rank too, if several variables or a local one are selected.
[[nodiscard]] MUSTER_INTERNAL std::unique_ptr<Sink> create_text(OutputFile& output, TableOptions options,
                                                                TextOptions text = {});

}  // namespace muster::array
