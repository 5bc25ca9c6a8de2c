#include <muster/trace/text/sheet.hpp>

#include <muster/trace/text/cells.hpp>

#include <fmt/format.h>

namespace muster::trace {
namespace {

// Rows are printed in batches of this many, since there may be millions.
constexpr std::size_t rows_at_a_time = 4096;

void add_cell(Rows& rows, const Cell& cell) {
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
        add_text(rows, *text);
    } else if (const auto* reading = std::get_if<Reading>(&cell); reading != nullptr && !reading->is_integer) {
        rows.number(static_cast<double>(reading->value));
    } else if (std::holds_alternative<std::monostate>(cell)) {
        rows.empty();
    } else {
        std::holds_alternative<Duration>(cell) ? rows.exact(text_of(cell)) : rows.literal(text_of(cell));
    }
}

}  // namespace

std::string text_of(const Cell& cell) {
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
        return std::string(*text);
    }
    if (const auto* number = std::get_if<Total>(&cell)) {
        return fmt::format("{}", *number);
    }
    if (const auto* duration = std::get_if<Duration>(&cell)) {
        return fmt::format("{}{}.{:09}", duration->is_negative ? "-" : "",
                           duration->nanoseconds / nanoseconds_per_second,
                           duration->nanoseconds % nanoseconds_per_second);
    }
    if (const auto* reading = std::get_if<Reading>(&cell)) {
        return reading->is_integer
                   ? fmt::format("{}{}", reading->value < 0 ? "-" : "", static_cast<Total>(std::abs(reading->value)))
                   : fmt::format("{}", static_cast<double>(reading->value));
    }
    const auto* ratio = std::get_if<double>(&cell);
    return ratio != nullptr ? fmt::format("{:.3f}", *ratio) : "";
}

void Sheet::add_numbers(std::initializer_list<const char*> names) {
    for (const char* own : names) {
        columns.push_back(Column::of_numbers(own));
    }
}

Column& Sheet::column(std::string_view named) { return *std::ranges::find(columns, named, &Column::name); }

void print_sheet(const Sheet& sheet, OutputFile& output, const TableOptions& options) {
    Table table(output, sheet.columns, options);
    Rows rows(table);
    std::size_t count = 0;
    sheet.for_each_row([&](const std::vector<Cell>& row) {
        for (const std::size_t column : table.chosen()) {
            add_cell(rows, row[column]);
        }
        rows.end_row();
        if (++count % rows_at_a_time == 0) {
            table.print(std::exchange(rows, Rows(table)));
        }
    });
    table.print(rows);
    table.finish();
}

void Document::add(const std::string& key, const Cell& cell) {
    json.key(key);
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
        json.string(*text);
    } else if (const auto* duration = std::get_if<Duration>(&cell)) {
        json.string(text_of(cell)).key(key + "_ns");
        json.raw(fmt::format("{}{}", duration->is_negative ? "-" : "", duration->nanoseconds));
    } else if (const auto* ratio = std::get_if<double>(&cell)) {
        json.number(*ratio);
    } else if (const auto* reading = std::get_if<Reading>(&cell); reading != nullptr && !reading->is_integer) {
        json.number(static_cast<double>(reading->value));
    } else {
        json.raw(std::holds_alternative<std::monostate>(cell) ? "null" : text_of(cell));
    }
}

void Document::add(const Sheet& sheet) {
    json.key(sheet.name).begin_array();
    sheet.for_each_row([&](const std::vector<Cell>& row) {
        json.begin_object();
        if (text_.size() > 64 * rows_at_a_time) {
            output_->write(as_bytes(text_));
            text_.clear();
        }
        for (std::size_t column = 0; column < row.size(); ++column) {
            add(sheet.columns[column].name, row[column]);
        }
        json.end_object();
    });
    json.end_array();
}

void Document::finish() {
    json.end_object();
    output_->write(as_bytes(text_ + '\n'));
}

}  // namespace muster::trace
