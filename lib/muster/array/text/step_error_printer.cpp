#include <muster/array/text/step_error_printer.hpp>

#include <muster/array/join/join.hpp>

#include <fmt/format.h>

#include <cmath>

namespace muster::array {
namespace {

bool has_dated_steps(const Dataset& dataset) {
    for (std::size_t variable = 0; variable < dataset.variables().size(); ++variable) {
        if (const StepTimes* times = dataset.join().times_of(variable);
            times != nullptr && times->units().epoch().calendar) {
            return true;
        }
    }
    return false;
}

std::string note_on(const Difference& difference) {
    const auto or_nothing = [](const std::string& text) { return text.empty() ? "nothing" : text; };
    const std::string sides = fmt::format("A: {}; B: {}", or_nothing(difference.first), or_nothing(difference.second));
    if (difference.what == "variable") {
        return fmt::format("'{}' is only in {}", difference.name, difference.first.empty() ? "B" : "A");
    }
    if (difference.what == "times") {
        return fmt::format("'{}' has times on one side only; the first of them in {}", difference.name, sides);
    }
    return fmt::format("the sides differ in the {}{}{}; {}", difference.what,
                       difference.name.empty() ? "" : fmt::format(" of '{}'", difference.name),
                       difference.step == no_step ? "" : fmt::format(" at step {}", difference.step), sides);
}

void add_error_cell(Rows& rows, std::size_t column, const StepErrors& row) {
    const CellErrors& errors = row.errors;
    switch (column) {
        case 0:
            return rows.text(row.name);
        case 1:
            return row.step == no_step ? rows.empty() : rows.number(row.step);
        case 2:
            return row.date.empty() ? rows.empty() : rows.text(row.date);
        case 3:
            return rows.number(errors.differing);
        case 4:
            return rows.number(static_cast<double>(errors.largest));
        default:
            return errors.numbers == 0 ? rows.empty()
                                       : rows.number(static_cast<double>(
                                             std::sqrt(errors.squares / static_cast<long double>(errors.numbers))));
    }
}

}  // namespace

bool print_step_errors(const Side& first, const Side& second, const Request& request,
                       std::optional<Tolerance> tolerance, OutputFile& output, const TableOptions& options) {
    constexpr std::size_t most_held = std::size_t{1} << 16U;
    Table table(output,
                {Column::of_text("name"),
                 {"step", Column::Align::right},
                 {.name = "time", .on_request = !has_dated_steps((first.is_bare ? second : first).dataset)},
                 {"cells", Column::Align::right},
                 Column::of_floats("largest"),
                 Column::of_floats("rms")},
                options);
    Rows rows(table);
    bool cells_agree = true;
    const std::vector<Difference> others = differences(first, second, request, tolerance, [&](const StepErrors& row) {
        cells_agree = cells_agree && row.errors.differing == 0;
        for (const std::size_t column : table.chosen()) {
            add_error_cell(rows, column, row);
        }
        rows.end_row();
        if (rows.size_in_bytes() > most_held) {
            table.print(rows);
            rows.clear();
        }
    });
    table.print(rows);
    table.finish();
    for (const Difference& difference : others) {
        first.dataset.context().note(note_on(difference));
    }
    return cells_agree && others.empty();
}

}  // namespace muster::array
