#pragma once

#include <muster/array/select/coordinates.hpp>
#include <muster/base/table/text_table.hpp>

#include <deque>

namespace muster::array {

/// The columns that `--coords` adds to rows of cells. Safe on several threads at once.
class CoordinateColumns {
public:
    /// For each of these columns; null where the variable has no such coordinate.
    using Values = std::vector<std::unique_ptr<CoordinateReader::Values>>;

    CoordinateColumns() = default;
    /// Appends them to `columns`. `with_dates` prints coordinates of time as dates.
    CoordinateColumns(const Dataset& dataset, const std::vector<Choice>& choices, bool with_dates,
                      std::vector<Column>& columns);

    [[nodiscard]] Values read(std::size_t choice, const Assembly& assembly, const Box& box);
    /// `place` counts among these columns.
    void add_cell(Rows& rows, std::size_t place, const Values& values, const Coords& index) const;

private:
    /// For each column: its units, if it has dates.
    std::vector<std::optional<TimeUnits>> dates_;
    /// For each choice, by their places.
    std::deque<std::map<std::size_t, CoordinateReader>> readers_;
};

}  // namespace muster::array
