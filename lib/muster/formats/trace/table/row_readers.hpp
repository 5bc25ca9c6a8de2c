#pragma once

#include <muster/base/account.hpp>
#include <muster/base/io/input_file.hpp>
#include <muster/formats/trace/table/event_builder.hpp>

#include <memory>

namespace muster::formats::table {

/// The rows of one file, front to back.
class RowReader {
public:
    virtual ~RowReader() = default;

    /// Moves to the next row; false at the end.
    [[nodiscard]] virtual bool next() = 0;
    /// Its cells are valid until `next`. Throws `Malformed`.
    virtual void read(Row& row) = 0;
    /// "FILE: line N".
    [[nodiscard]] virtual std::string place() const = 0;
    /// The byte at which the row starts, if it is the last and has no line end.
    [[nodiscard]] virtual std::optional<std::uint64_t> unended_row() const = 0;
    [[nodiscard]] virtual char delimiter() const = 0;
    /// Whether nothing but its line end shows that a row is whole.
    [[nodiscard]] virtual bool needs_line_end() const = 0;

    /// What stands above the header.
    std::string title;
    /// Of all that is in no row.
    Account account;
};

/// Whether a trimmed line of JSON Lines is empty, a comment or a Markdown fence.
[[nodiscard]] bool holds_no_row(std::string_view line);

[[nodiscard]] std::unique_ptr<RowReader> read_delimited(const InputPointer& file);
[[nodiscard]] std::unique_ptr<RowReader> read_json_lines(InputPointer file);

}  // namespace muster::formats::table
