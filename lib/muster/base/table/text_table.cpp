#include <muster/base/table/text_table.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/escape.hpp>
#include <muster/base/text/parse.hpp>

#include <algorithm>

namespace muster {
namespace {

std::size_t find_column(const std::vector<Column>& columns, std::string_view name) {
    name = trim(name);
    auto found = std::ranges::find(columns, name, &Column::name);
    if (found == columns.end()) {
        found = std::ranges::find(columns, lower_case(name), [](const Column& c) { return lower_case(c.name); });
    }
    if (found == columns.end()) {
        std::string known;
        for (const Column& column : columns) {
            known += (known.empty() ? "" : ", ") + column.name;
        }
        throw Error(Fault::usage, fmt::format("there is no column '{}'", name), "the columns are " + known);
    }
    return static_cast<std::size_t>(found - columns.begin());
}

std::vector<std::size_t> choose_columns(const std::vector<Column>& columns, const std::vector<std::string>& names) {
    std::vector<std::size_t> chosen;
    for (std::size_t column = 0; names.empty() && column < columns.size(); ++column) {
        if (!columns[column].on_request) {
            chosen.push_back(column);
        }
    }
    for (const std::string& name : names) {
        chosen.push_back(find_column(columns, name));
    }
    return chosen;
}

void append_text(std::string& out, TableStyle style, std::string_view text) {
    if (style == TableStyle::jsonl) {
        append_json_string(out, text);
    } else if (style == TableStyle::csv) {
        append_csv_text(out, text);
    } else {
        append_tsv_text(out, text);
    }
}

}  // namespace

TableStyle parse_table_style(std::string_view name) {
    const std::string lower = lower_case(name);
    if (lower == "tsv") {
        return TableStyle::tsv;
    }
    if (lower == "csv") {
        return TableStyle::csv;
    }
    if (lower == "jsonl") {
        return TableStyle::jsonl;
    }
    if (lower != "table") {
        fail(Fault::usage, "'{}' is not a text format: choose tsv, csv, json, jsonl or table", name);
    }
    return TableStyle::aligned;
}

Table::Table(OutputFile& output, std::vector<Column> columns, const TableOptions& options)
    : output_(&output),
      columns_(std::move(columns)),
      style_(options.style.value_or(output.is_terminal() ? TableStyle::aligned : TableStyle::tsv)),
      chosen_(choose_columns(columns_, options.columns)) {
    for (const std::size_t column : chosen_) {
        const bool first = cell_prefixes_.empty();
        std::string& prefix = cell_prefixes_.emplace_back();
        if (style_ == TableStyle::jsonl) {
            prefix = first ? "{" : ",";
            append_json_string(prefix, columns_[column].name);
            prefix += ':';
        } else if (!first) {
            prefix = style_ == TableStyle::csv ? "," : "\t";
        }
    }
    if (style_ == TableStyle::aligned) {
        std::vector<Column> shown;
        for (const std::size_t column : chosen_) {
            shown.push_back(columns_[column]);
            shown.back().name = Rows(*this).encode(columns_[column].name);
        }
        aligner_.emplace(std::move(shown), options.header, options.screen);
    } else if (style_ != TableStyle::jsonl && options.header) {
        Rows header(*this);
        for (const std::size_t column : chosen_) {
            header.text(columns_[column].name);
        }
        header.end_row();
        pending_header_ = std::move(header.text_);
    }
}

void Table::print(const Rows& rows) { print(rows.text_); }

void Table::print(std::string_view rows) {
    if (rows.empty()) {
        return;
    }
    if (pending_header_.empty()) {
        print_text(rows);
    } else {
        print_text(std::exchange(pending_header_, {}).append(rows));
    }
}

void Table::finish() {
    print_text(std::exchange(pending_header_, {}));
    if (aligner_) {
        output_->write(as_bytes(aligner_->footer()));
    }
    output_->flush();
}

void Table::print_text(std::string_view text) {
    if (aligner_) {
        output_->write(as_bytes(aligner_->lines(text)));
    } else if (style_ == TableStyle::csv && output_->is_terminal()) {
        // CSV has no escapes of its own for what would steer the terminal.
        output_->write(as_bytes(printable(text)));
    } else {
        output_->write(as_bytes(text));
    }
}

void Rows::text(std::string_view text) {
    begin_cell();
    append_text(text_, style_, text);
}

void Rows::json(std::string_view json) {
    if (style_ == TableStyle::jsonl || style_ == TableStyle::aligned) {
        literal(json);
    } else {
        text(json);
    }
}

void Rows::exact(std::string_view digits) {
    if (style_ == TableStyle::jsonl) {
        text(digits);
    } else {
        literal(digits);
    }
}

std::string Rows::encode(std::string_view text) const {
    std::string cell;
    append_text(cell, style_, text);
    return cell;
}

}  // namespace muster
