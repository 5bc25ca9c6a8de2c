#pragma once

// An answer as rows of typed cells, which can be printed as a table, as JSON or in a report.

#include <muster/base/table/text_table.hpp>
#include <muster/trace/query/search.hpp>

namespace muster::trace {

struct Duration {
    Total nanoseconds = 0;
    bool is_negative = false;
};
/// A number that is printed with all its digits.
struct Reading {
    long double value = 0;
    bool is_integer = false;
};
/// A double is a ratio or a share.
using Cell = std::variant<std::monostate, std::string_view, Total, Duration, double, Reading>;

[[nodiscard]] inline Cell count_cell(Total number) { return number; }
[[nodiscard]] inline Cell rank_cell(Rank rank) { return rank == unknown ? Cell() : count_cell(rank); }
[[nodiscard]] inline Cell text_cell(std::string_view text) { return text.empty() ? Cell() : text; }
[[nodiscard]] inline Cell only_if(bool is_counted, const Cell& cell) { return is_counted ? cell : Cell(); }
[[nodiscard]] inline Cell share_cell(Total part, Total whole) {
    return only_if(whole > 0, static_cast<double>(part) / static_cast<double>(std::max<Total>(whole, 1)));
}
/// As a table has it, but without escapes.
[[nodiscard]] MUSTER_INTERNAL std::string text_of(const Cell& cell);

using VisitRow = std::function<void(const std::vector<Cell>&)>;

struct Sheet {
    /// Its key in a JSON document.
    std::string name;
    std::vector<Column> columns;
    /// So many columns come first, and tell the rows apart.
    std::size_t keys = 1;
    /// The column by which two runs are compared.
    std::string measure;
    /// Once. It keeps alive what it needs, except the trace.
    std::function<void(const VisitRow&)> for_each_row;
    /// What its reader has to be told.
    std::vector<std::string> notes;

    void add_numbers(std::initializer_list<const char*> names);
    [[nodiscard]] Column& column(std::string_view named);
};

MUSTER_INTERNAL void print_sheet(const Sheet& sheet, OutputFile& output, const TableOptions& options);

/// One JSON object, written as it grows. Each duration is also given in nanoseconds.
class MUSTER_INTERNAL Document {
public:
    explicit Document(OutputFile& output) : output_(&output) { json.begin_object(); }

    void add(const std::string& key, const Cell& cell);
    void add(const Sheet& sheet);
    void finish();

private:
    OutputFile* output_;
    std::string text_;

public:
    JsonWriter json{text_};
};

}  // namespace muster::trace
