#pragma once

#include <muster/base/io/input_file.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

/// Reads delimited UTF-8 text row by row, from a file or a pipe: what `Table` prints as TSV or CSV, and what
/// spreadsheets and scripts save. Cells are separated by tabs, commas or semicolons, and may be quoted as in RFC 4180;
/// lines end in LF, CRLF or CR. Titles above the header, empty rows and repeats of the header are passed over.
///
/// With tabs, backslash escapes are decoded. If such a file also starts with its header and has LF line ends, as ours
/// do, quotes and spaces in it are plain text, unless the quotes hold doubled ones, a tab or a line end.
class MUSTER_INTERNAL TableReader {
public:
    /// The header is the first row with all the `required` names, given in lower case. Throws if there is none.
    TableReader(InputPointer file, const std::vector<std::string_view>& required);

    /// The delimiter, if a file that starts with `head` has such a header.
    [[nodiscard]] static std::optional<char> recognise(ByteView head, const std::vector<std::string_view>& required);

    /// In lower case, without padding.
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
    [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;
    [[nodiscard]] char delimiter() const { return delimiter_; }

    /// Moves to the next row; false at the end. Throws if the row is malformed, cut off, or longer than the header.
    [[nodiscard]] bool next();
    /// Empty if the row ends before it, or if there is no such column. Valid until `next`.
    [[nodiscard]] std::string_view cell(std::optional<std::size_t> column) const {
        return column && *column < cells_.size() ? cells_[*column] : std::string_view();
    }
    /// The line on which the row starts, from 1.
    [[nodiscard]] std::uint64_t line() const { return line_; }
    /// The byte at which the row starts, if the file ends within it or right after it, with no line end.
    [[nodiscard]] std::optional<std::uint64_t> unended_row() const {
        return has_line_end_ ? std::nullopt : std::optional(row_offset_);
    }
    /// "FILE: line N", for messages.
    [[nodiscard]] std::string place() const;

private:
    enum class Scan : std::uint8_t { row, needs_more, end };

    void refill();
    [[noreturn]] void throw_cut(std::string_view cause);
    [[nodiscard]] Scan scan_row(bool plain);
    [[nodiscard]] const char* end_of_quoted(const char* quote, const char* end);
    void decode_cells();
    [[nodiscard]] bool read_row();
    [[nodiscard]] bool is_header() const;

    InputPointer file_;
    std::uint64_t file_offset_ = 0;
    bool at_end_of_file_ = false;
    Buffer<char> text_;
    std::size_t position_ = 0;
    std::uint64_t row_offset_ = 0;
    std::uint64_t line_ = 0;
    std::uint64_t next_line_ = 1;
    char delimiter_ = ',';
    bool is_plain_ = false;
    bool is_plain_row_ = false;
    bool has_line_end_ = true;
    /// Unset before the first row.
    std::optional<bool> rows_are_full_;
    std::vector<std::string> names_;
    std::vector<std::string> header_cells_;
    std::vector<std::string_view> cells_;
};

}  // namespace muster
