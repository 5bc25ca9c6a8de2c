#include <commands/trace/commands.hpp>

#include <cli/options/output.hpp>
#include <cli/options/trace_input.hpp>
#include <cli/options/two_sides.hpp>

#include <muster/trace/query/difference.hpp>

#include <fmt/ranges.h>

namespace muster::cli {
namespace {

void print(const trace::Difference& difference, OutputFile& file, const TableOptions& options) {
    std::vector<Column> columns{{"side"}, {"row", Column::Align::right}};
    for (const trace::Difference::Cell& cell : difference.cells) {
        columns.push_back({std::string(cell.column)});
    }
    Table table(file, std::move(columns), options);
    Rows rows(table);
    for (const auto& [label, side] :
         {std::pair("A", &trace::Difference::Cell::first), std::pair("B", &trace::Difference::Cell::second)}) {
        if (!(difference.cells.front().*side)) {
            continue;
        }
        for (const std::size_t column : table.chosen()) {
            rows.text(column == 0
                          ? label
                          : (column == 1 ? std::to_string(difference.row) : *(difference.cells[column - 2].*side)));
        }
        rows.end_row();
    }
    table.print(rows);
    table.finish();
}

std::string describe(const trace::Difference& difference) {
    const trace::Difference::Cell& time = difference.cells.front();
    if (!time.first || !time.second) {
        return fmt::format("{} ends after {} rows, and the other goes on", time.first ? "B" : "A", difference.row - 1);
    }
    std::vector<std::string_view> columns;
    for (const trace::Difference::Cell& cell : difference.cells) {
        if (cell.first != cell.second) {
            columns.push_back(cell.column);
        }
    }
    return fmt::format("row {} is the first that differs, in {}", difference.row, fmt::join(columns, ", "));
}

trace::Trace open_side(const Context& context, const TraceInput& input, std::span<const Input> own,
                       std::span<const Input> other) {
    formats::TraceOpenOptions options = input.open_options(TraceInput::Passes::one);
    std::erase_if(options.assigned_ranks, [&](const auto& assignment) {
        const FileIdentity identity = status_of(assignment.first == "-" ? "/dev/stdin" : assignment.first).identity;
        const auto is_it = [&](const Input& one) { return one.file->identity() == identity; };
        return std::ranges::any_of(other, is_it) && std::ranges::none_of(own, is_it);
    });
    return formats::open_trace(context, own, options);
}

Exit run_trace_diff(Invocation& call) {
    const TraceInput input(call);
    const TwoSides sides(call);
    const TextOutput output(call);
    call.parse();

    const auto [first, second] = sides.list(input.options(), output.path());
    const std::optional<trace::Difference> difference = trace::first_difference(
        open_side(call.context(), input, first, second), open_side(call.context(), input, second, first));
    OutputFile file = output.open();
    if (difference) {
        call.context().note(describe(*difference));
        TableOptions whole = output.table_options();
        whole.screen = 0;  // The difference may lie in any cell.
        print(*difference, file, whole);
    }
    file.commit();
    return difference ? Exit::answer_is_no : Exit::done;
}

}  // namespace

const Command trace_diff{.name = "trace diff",
                         .summary = "Tell whether two traces have the same event rows",
                         .examples =
                             "muster trace diff run.mtr run.clog2\n"
                             "muster trace diff log.*.mtr --with run.mtr",
                         .run = run_trace_diff};

}  // namespace muster::cli
