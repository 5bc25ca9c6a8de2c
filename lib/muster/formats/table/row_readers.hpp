#pragma once

#include <muster/base/input_file.hpp>
#include <muster/formats/table/event_builder.hpp>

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
    [[nodiscard]] virtual char delimiter() const = 0;
};

[[nodiscard]] std::unique_ptr<RowReader> read_delimited(InputPointer file);
[[nodiscard]] std::unique_ptr<RowReader> read_json_lines(InputPointer file);

}  // namespace muster::formats::table
