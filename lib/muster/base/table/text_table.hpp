#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/base/table/aligner.hpp>
#include <muster/base/text/json_writer.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

enum class TableStyle : std::uint8_t { aligned, tsv, csv, jsonl };

/// From "tsv", "csv", "jsonl" or "table", in any letter case.
[[nodiscard]] MUSTER_INTERNAL TableStyle parse_table_style(std::string_view name);

struct TableOptions {
    /// Unset: aligned on a terminal, and TSV anywhere else.
    std::optional<TableStyle> style;
    /// The columns to print, in order. Empty: the usual ones.
    std::vector<std::string> columns;
    bool header = true;
    /// The characters that an aligned table should fit; 0 for any number.
    int screen = 0;
};

class Rows;

/// Prints a table. Rows are made apart from it, in `Rows`, so that many threads can format while one prints.
class MUSTER_INTERNAL Table {
public:
    /// Throws if `options` names a column that `columns` lacks. `output` must outlive the table.
    Table(OutputFile& output, std::vector<Column> columns, const TableOptions& options);

    [[nodiscard]] TableStyle style() const { return style_; }
    /// The positions in `columns` of the cells that each row needs, in order.
    [[nodiscard]] const std::vector<std::size_t>& chosen() const { return chosen_; }

    /// An aligned table takes its widths from the rows printed so far, so print small ones in one call.
    void print(const Rows& rows);
    /// For those who format many rows themselves, from `cell_prefix`, `Rows::encode` and `row_end`.
    void print(std::string_view rows);
    [[nodiscard]] const std::string& cell_prefix(std::size_t cell) const { return cell_prefixes_[cell]; }
    [[nodiscard]] std::string_view row_end() const { return style_ == TableStyle::jsonl ? "}\n" : "\n"; }
    /// Prints the header if no row came, and flushes.
    void finish();

private:
    void print_text(std::string_view text);

    OutputFile* output_;
    std::vector<Column> columns_;
    TableStyle style_;
    std::vector<std::size_t> chosen_;
    std::vector<std::string> cell_prefixes_;
    std::string pending_header_;
    std::optional<Aligner> aligner_;
};

/// Rows for a table. Give each row one cell for each of `Table::chosen`, then call `end_row`.
class MUSTER_INTERNAL Rows {
public:
    explicit Rows(const Table& table) : table_(&table), style_(table.style()) {}

    /// A cell that does not apply. JSON has null.
    void empty() { literal(style_ == TableStyle::jsonl ? "null" : ""); }
    void text(std::string_view text);
    /// A cell that holds a JSON value: embedded in JSON Lines, and text anywhere else.
    void json(std::string_view json);
    /// Digits and the like, which need no escapes. JSON has them as a string, so that no reader rounds them.
    void exact(std::string_view digits);
    /// What `encode` made of a text, or anything else that is valid as it is in this style.
    void literal(std::string_view cell) {
        begin_cell();
        text_ += cell;
    }
    template <class Number>
    void number(Number value) {
        begin_cell();
        if (style_ == TableStyle::jsonl) {
            JsonWriter(text_).number(value);
        } else {
            append_number(text_, value);
        }
    }
    void end_row() {
        text_ += table_->row_end();
        cell_ = 0;
    }

    /// The cell for `text`, for those who print it many times.
    [[nodiscard]] std::string encode(std::string_view text) const;
    void reserve(std::size_t bytes) { text_.reserve(bytes); }
    [[nodiscard]] std::size_t size_in_bytes() const { return text_.size(); }
    void clear() { text_.clear(); }

private:
    friend class Table;
    void begin_cell() { text_ += table_->cell_prefix(cell_++); }

    const Table* table_;
    TableStyle style_;
    std::string text_;
    std::size_t cell_ = 0;
};

}  // namespace muster
