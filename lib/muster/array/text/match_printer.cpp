#include <muster/array/text/match_printer.hpp>

#include <muster/array/element_text.hpp>
#include <muster/array/join/join.hpp>
#include <muster/array/numbers.hpp>
#include <muster/array/query/search.hpp>
#include <muster/array/select/origin_finder.hpp>
#include <muster/array/text/coordinate_columns.hpp>

#include <fmt/format.h>

#include <cmath>

namespace muster::array {
namespace {

// The coordinates follow.
enum class MatchColumn : std::uint8_t { name, step, index, value, rank, file };
constexpr std::size_t match_columns = 6;

std::string index_text(const Region& region, const Coords& index) {
    std::string text;
    for (std::size_t axis = 0; axis < index.size(); ++axis) {
        text += axis > 0 ? "," : "";
        append_number(text, region.source_index(axis, index[axis]));
    }
    return text;
}

void add_match_cell(Rows& rows, MatchColumn column, const Assembly& field, const Coords& index, ByteView element,
                    const Origin& origin) {
    switch (column) {
        case MatchColumn::name:
            return rows.text(field.choice().variable.name);
        case MatchColumn::step:
            return field.joined().step == no_step ? rows.empty() : rows.number(field.joined().step);
        case MatchColumn::index:
            return index.empty() ? rows.empty() : rows.text(index_text(field.region(), index));
        case MatchColumn::value:
            return write_element(rows, field.type(), element);
        case MatchColumn::rank:
            return origin.rank == no_rank ? rows.empty() : rows.number(origin.rank);
        case MatchColumn::file:
            return origin.file.empty() ? rows.empty() : rows.text(origin.file);
    }
}

// xarray gives every float such a fill value, and then its NaNs cannot be told from missing cells.
void note_nans_that_are_missing(const Dataset& dataset, const Selection& selection) {
    for (const Choice& choice : selection.choices) {
        if (choice.steps.empty()) {
            continue;
        }
        // What unpacking makes of a fill value is a NaN that no file has.
        const Variable& variable = dataset.join().stored_definition(choice.number, choice.steps.front());
        if (!variable.fill.empty() && std::isnan(to_number(variable.type, variable.fill).value_or(0).real())) {
            return dataset.context().note(
                fmt::format("the missing cells of '{}' read as NaN, but do not match; --where missing finds them",
                            choice.variable.name));
        }
    }
}

}  // namespace

bool print_matches(const Dataset& dataset, const Selection& selection, const Condition& condition, std::uint64_t count,
                   OutputFile& output, const TableOptions& options, TextOptions text) {
    constexpr std::size_t most_held = std::size_t{1} << 16U;
    std::vector<Column> columns{Column::of_text("name"),         {"step", Column::Align::right}, {"index"},
                                {"value", Column::Align::right}, {"rank", Column::Align::right}, {"file"}};
    CoordinateColumns coordinates = text.with_coordinates
                                        ? CoordinateColumns(dataset, selection.choices, text.with_dates, columns)
                                        : CoordinateColumns();
    Table table(output, std::move(columns), options);
    const bool shows_origins = std::ranges::any_of(table.chosen(), [](std::size_t column) {
        return column == static_cast<std::size_t>(MatchColumn::rank) ||
               column == static_cast<std::size_t>(MatchColumn::file);
    });
    Rows rows(table);
    OriginFinder finder;
    const auto add_row = [&](std::size_t choice, const Assembly& field, const Coords& index, ByteView element) {
        const Origin origin = shows_origins ? finder.of_cell(field, index) : Origin();
        const CoordinateColumns::Values values =
            coordinates.read(choice, field, {.origin = index, .shape = Coords(index.size(), 1)});
        for (const std::size_t column : table.chosen()) {
            if (column < match_columns) {
                add_match_cell(rows, static_cast<MatchColumn>(column), field, index, element, origin);
            } else {
                coordinates.add_cell(rows, column - match_columns, values, index);
            }
        }
        rows.end_row();
        if (rows.size_in_bytes() > most_held) {
            table.print(rows);
            rows.clear();
        }
    };
    const bool has_found = search(dataset, selection, condition, count, add_row) > 0;
    table.print(rows);
    table.finish();
    if (!has_found && condition.takes_nans && !condition.takes_missing) {
        note_nans_that_are_missing(dataset, selection);
    }
    return has_found;
}

}  // namespace muster::array
