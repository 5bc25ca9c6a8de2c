#pragma once

// Numbers as spreadsheets and scripts write them in tables. The calls throw `Malformed`, naming `column` and the cell.

#include <muster/base/error.hpp>
#include <muster/base/table/table_reader.hpp>

#include <cstdint>
#include <limits>
#include <string>

namespace muster {

/// The cell without a decimal comma or separators of thousands; in `storage`, if it had any. Throws if it could be
/// either, as "1,234" can in a table whose `delimiter` is no semicolon.
[[nodiscard]] std::string_view with_decimal_point(std::string_view cell, char delimiter, std::string_view column,
                                                  std::string& storage);

/// Among semicolons, "1.234" has a decimal point, unless the table writes decimal commas: then it could be either.
class DecimalMarks {
public:
    explicit DecimalMarks(char delimiter) : applies_(delimiter == ';') {}

    /// Returns `cell`. Throws once the table has shown both.
    std::string_view check(std::string_view cell);

private:
    bool applies_;
    bool has_commas_ = false;
    std::string doubtful_;
};

/// Also "3.0", which is what a column with empty cells becomes in pandas, and "1,024".
[[nodiscard]] std::int64_t integer_cell(std::string_view cell, char delimiter, std::string_view column,
                                        std::int64_t least,
                                        std::int64_t most = std::numeric_limits<std::int64_t>::max());

/// Runs `read`, and reports a `Malformed` from it with the file and the line of the table's current row.
template <class Table, class Read>
decltype(auto) with_place(const Table& table, const Read& read) {
    try {
        return read();
    } catch (const Malformed& cause) {
        throw Error(Fault::damaged, table.place() + ": " + cause.what());
    }
}

}  // namespace muster
