#include <muster/array/query/statistics.hpp>

#include <muster/array/element_text.hpp>

#include <cmath>

namespace muster::array {
namespace {

constexpr std::array<std::string_view, 11> keys{"name", "step", "time",  "count", "min",  "max",
                                                "mean", "std",  "fills", "nans",  "holes"};

// No bytes: it does not apply.
struct Cell {
    ElementType type;
    Bytes element;
};

std::array<Cell, keys.size()> cells_of(const Statistics& statistics) {
    const auto number = []<class Number>(Number value, bool applies = true) {
        return Cell{type_of<Number>(), applies ? bytes_of(value) : Bytes()};
    };
    const ByteView range = statistics.range;
    const Moments& values = statistics.values;
    return {Cell{string_type, Bytes(as_bytes(statistics.choice->variable.name))},
            number(statistics.step, statistics.step != no_step),
            {string_type, Bytes(as_bytes(statistics.date))},
            number(values.count),
            {statistics.range_type, Bytes(range.first(range.size() / 2))},
            {statistics.range_type, Bytes(range.last(range.size() / 2))},
            number(static_cast<double>(values.mean), !range.empty()),
            number(static_cast<double>(std::sqrt(values.sum_of_squares / static_cast<long double>(values.count))),
                   !range.empty()),
            number(statistics.fills),
            number(statistics.nans),
            number(statistics.holes)};
}

bool has_steps(std::span<const Statistics> statistics) {
    return std::ranges::any_of(statistics, [](const Statistics& row) { return row.step != no_step; });
}

}  // namespace

void print_statistics(std::span<const Statistics> statistics, OutputFile& output, const TableOptions& options) {
    const bool has_dates = std::ranges::any_of(statistics, [](const Statistics& row) { return !row.date.empty(); });
    std::vector<Column> columns;
    for (const std::string_view key : keys) {
        columns.push_back({.name = std::string(key),
                           .align = key == "name" ? Column::Align::left : Column::Align::right,
                           .on_request = (key == "step" && !has_steps(statistics)) || (key == "time" && !has_dates),
                           .slack = key == "name"   ? Column::Slack::text
                                    : key == "time" ? Column::Slack::none
                                                    : Column::Slack::digits});
    }
    Table table(output, std::move(columns), options);
    Rows rows(table);
    for (const Statistics& row : statistics) {
        const auto cells = cells_of(row);
        for (const std::size_t column : table.chosen()) {
            const Cell& cell = cells.at(column);
            cell.element.empty() ? rows.empty() : write_element(rows, cell.type, cell.element);
        }
        rows.end_row();
    }
    table.print(rows);
    table.finish();
}

void print_statistics_json(std::span<const Statistics> statistics, OutputFile& output) {
    std::string text;
    JsonWriter json(text);
    json.begin_object().key("variables").begin_array();
    for (const Statistics& row : statistics) {
        json.begin_object();
        for (std::size_t column = 0; const Cell& cell : cells_of(row)) {
            const std::string_view key = keys.at(column++);
            if (key == "time" && row.date.empty()) {
                continue;
            }
            json.key(key);
            cell.element.empty() ? static_cast<void>(json.null()) : write_element(json, cell.type, cell.element);
        }
        json.end_object();
    }
    json.end_array().end_object();
    output.write(as_bytes(text + '\n'));
}

}  // namespace muster::array
